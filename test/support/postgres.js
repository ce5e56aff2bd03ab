// A PostgreSQL server of its own on loopback, from Debian's package. It refuses to run as root, so root starts it as nobody.
import { execFileSync } from "node:child_process";
import { chownSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { freePort } from "../real-servers/web-servers.js";
import { findProgram } from "./programs.js";

const NOBODY = 65534;
const DEBIAN = "/usr/lib/postgresql";

/** Gives `{ url, restart, close }`. `restart` is as abrupt as a crash. */
export async function startPostgres() {
  const bin = dirname(findProgram("pg_ctl") ?? join(DEBIAN, readdirSync(DEBIAN).at(-1), "bin/pg_ctl"));
  const folder = mkdtempSync(join(tmpdir(), "freshdex-postgres-"));
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) chownSync(folder, NOBODY, NOBODY);
  const run = (program, ...args) =>
    execFileSync(join(bin, program), ["-D", join(folder, "data"), ...args], { cwd: folder, stdio: "ignore", ...user });
  const port = await freePort();
  const control = (verb) =>
    run(
      "pg_ctl",
      "-w",
      "-m",
      "immediate",
      "-l",
      join(folder, "log"),
      "-o",
      `-p ${port} -h 127.0.0.1 -k ${folder} -N 300`,
      verb,
    );
  run("initdb", "-A", "trust", "-U", "postgres", "-E", "UTF8", "--no-sync");
  control("start");
  return {
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    restart: () => control("restart"),
    close() {
      control("stop");
      rmSync(folder, { recursive: true });
    },
  };
}
