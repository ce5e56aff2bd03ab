import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

export function readJson(path) {
  return JSON.parse(readFileSync(join(ROOT, path), "utf8"));
}

export const BIN = join(ROOT, readJson("package.json").bin.freshdex);

/** Runs one set-up step with its output on stderr, since stdout is for results. Its failure ends this process. */
export function step(name, command, args) {
  const { status, error } = spawnSync(command, args, { cwd: ROOT, stdio: ["ignore", 2, 2] });
  if (status === 0) return;
  console.error(`${name} failed${error ? `: ${error.message}` : "; the output above says why"}.`);
  process.exit(status ?? 1);
}
