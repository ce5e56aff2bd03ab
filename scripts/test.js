// `npm test -- [PATH]... [--flag=value]...`: sets the clone up and runs the test files under each path.
import "./setup.js";
import { spawn } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

/** Lists the files here because Node 20 takes folders but no globs, and later versions globs but no folders. */
function testFiles(path) {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  return readdirSync(path, { recursive: true })
    .filter((file) => file.endsWith(".test.js"))
    .map((file) => join(path, file))
    .sort();
}

const args = process.argv.slice(2);
const flags = args.filter((arg) => arg.startsWith("-"));
const paths = args.filter((arg) => !arg.startsWith("-"));
const files = (paths.length > 0 ? paths : ["test"]).flatMap(testFiles);
if (files.length === 0) {
  console.error(`No *.test.js file is under ${paths.join(", ")}.`);
  process.exit(2);
}
if (!flags.some((flag) => flag.startsWith("--test-reporter="))) flags.push("--test-reporter=spec");

const runner = spawn(process.execPath, ["--test", ...flags, ...files], { stdio: "inherit" });
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => runner.kill(signal));
runner.on("exit", (code) => process.exit(code ?? 1));
