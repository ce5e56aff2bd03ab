import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { findProgram } from "../../test/support/programs.js";

/** Runs a whole command, start-up included, under GNU time, which adds the peak RSS as the last line of stderr. */
export async function measure(command, args, { cwd, exitCodes = [0] } = {}) {
  const started = performance.now();
  const child = spawn(findProgram("time"), ["--format", "\n%M", command, ...args], {
    cwd,
    env: { ...process.env, no_proxy: "127.0.0.1" },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  const seconds = (performance.now() - started) / 1000;
  if (!exitCodes.includes(code)) {
    throw new Error(`${command} ${args.join(" ")} exited with ${code}:\n${stdout.slice(-2000)}${stderr.slice(-2000)}`);
  }
  return { seconds, rssBytes: Number(stderr.trimEnd().split("\n").at(-1)) * 1024, stdout };
}

export function filesUnder(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
}

export function folderBytes(folder) {
  return filesUnder(folder).reduce((sum, file) => sum + statSync(file).size, 0);
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}
