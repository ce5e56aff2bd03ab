// Disk space set aside, so that on a full disk the database can still be opened, and the failure logged.
import { existsSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const RESERVE_BYTES = 512 * 1024;

function reserveOf(database: string): string {
  return join(dirname(database), "reserve");
}

export function isDiskFull(database: string): boolean {
  const { bavail, bsize } = statfsSync(dirname(database));
  return bavail * bsize < 2 * RESERVE_BYTES;
}

export function keepReserve(database: string): void {
  if (!existsSync(reserveOf(database)) && !isDiskFull(database)) {
    writeFileSync(reserveOf(database), Buffer.alloc(RESERVE_BYTES));
  }
}

/** True if the disk is full and there was a reserve to give up. */
export function spendReserve(database: string): boolean {
  if (!existsSync(reserveOf(database)) || !isDiskFull(database)) return false;
  rmSync(reserveOf(database), { force: true });
  return true;
}
