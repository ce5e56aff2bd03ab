// Servers from conda-forge, for the tests and the benchmark: installed on first use, and run on loopback.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { ROOT } from "../../scripts/run.js";

export const CACHE = resolve(process.env.FRESHDEX_BENCH_CACHE || join(ROOT, ".cache/bench"));

const START_TIMEOUT_MS = 180_000;

/** The folder of an environment with this package, whose program has the same name. Needs micromamba the first time. */
export function condaEnvironment(name, version) {
  const folder = join(CACHE, `${name}-${version}`);
  if (!existsSync(join(folder, "bin", name))) {
    const args = ["create", "-qy", "-p", folder, "--override-channels", "-c", "conda-forge", `${name}=${version}`];
    execFileSync("micromamba", args, { stdio: ["ignore", 2, 2] });
  }
  return folder;
}

/** Runs a server until `close`, which also removes its `folder`. Resolves once `ready` answers 200. */
export async function startProcess(program, args, { url, ready, folder, ...options }) {
  const child = spawn(program, args, { cwd: folder, ...options, stdio: ["ignore", "pipe", "pipe"] });
  const output = Promise.all([text(child.stdout), text(child.stderr)]);
  const exited = once(child, "exit");
  const kill = () => {
    child.kill("SIGKILL");
    return exited;
  };
  async function close() {
    await kill();
    await rm(folder, { recursive: true, force: true });
  }

  const deadline = Date.now() + START_TIMEOUT_MS;
  while (!(await fetch(url + ready).catch(() => undefined))?.ok) {
    if (child.exitCode !== null || Date.now() > deadline) {
      await close();
      throw new Error(`${program} did not start:\n${(await output).join("\n").slice(-3000)}`);
    }
    await sleep(100);
  }
  let current = { kill, close };
  return {
    url,
    kill,
    close: () => current.close(),
    async restart() {
      await current.kill();
      current = await startProcess(program, args, { url, ready, folder, ...options });
    },
  };
}
