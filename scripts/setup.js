// Makes a clone runnable when run or imported. It runs before anything is installed, so it uses Node alone.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT, readJson, step } from "./run.js";

/** npm's own record of what it installed. It is written last, so an interrupted install has none. */
const INSTALLED = "node_modules/.package-lock.json";

function matchesLockFile() {
  if (!existsSync(join(ROOT, INSTALLED))) return false;
  const installed = readJson(INSTALLED).packages;
  return Object.entries(readJson("package-lock.json").packages).every(([path, locked]) => {
    if (path === "") return true;
    if (!installed[path]) return locked.optional || locked.devOptional;
    return installed[path].version === locked.version && existsSync(join(ROOT, path));
  });
}

/** False after a switch to another major version of Node, for which the native module was not built. */
function sqliteLoads() {
  return spawnSync(process.execPath, ["-e", "new (require('better-sqlite3'))(':memory:')"], { cwd: ROOT }).status === 0;
}

if (!matchesLockFile()) {
  console.error("Installing dependencies. This takes a few minutes where SQLite has to be compiled.");
  step("The install", "npm", ["ci", "--include=dev", "--no-audit", "--no-fund"]);
}
if (!sqliteLoads()) {
  console.error(`Building SQLite for Node ${process.version}.`);
  step("Building SQLite", "npm", ["rebuild", "better-sqlite3"]);
}
await import("./build.js");
