import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, realpathSync, statSync } from "node:fs";
import { mkdir, open, rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { Worker } from "node:worker_threads";
import { builtFile } from "../built-file.js";
import { messageOf, UsageError } from "../errors.js";
import type { CopyJob } from "../store/sqlite-copier.js";

export interface BackupOptions {
  /** Replaces the file if it exists. */
  force?: boolean;
  /** Aborting discards the copy. */
  signal?: AbortSignal;
}

export interface Backup {
  file: string;
  bytes: number;
}

async function sync(path: string): Promise<void> {
  const handle = await open(path, "r+");
  await handle.sync().finally(() => handle.close());
}

/** The copy gets its name only when it is whole and on disk. `checkFree` throws if that name is taken. */
async function copy(job: CopyJob, checkFree: () => void, signal: AbortSignal | undefined): Promise<void> {
  const partial = `${job.to}.${randomBytes(4).toString("hex")}.partial`;
  // It holds the keys, and the text of private sites.
  await writeFile(partial, "", { flag: "wx", mode: 0o600 });
  try {
    const workerData: CopyJob = { ...job, to: partial };
    const worker = new Worker(builtFile("store/sqlite-copier.js"), { workerData, execArgv: [] });
    const [failure] = await once(worker, "message");
    if (failure || signal?.aborted) throw new Error(failure ?? "it was stopped");
    await sync(partial);
    checkFree();
    await rename(partial, job.to);
  } finally {
    for (const suffix of ["", "-journal", "-wal", "-shm"]) await rm(partial + suffix, { force: true });
  }
}

export async function backUp(database: string, file: string, { force, signal }: BackupOptions): Promise<Backup> {
  const to = resolve(file);
  const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory();
  if (!existsSync(database)) throw new UsageError(`--data: ${dirname(database)} holds nothing to back up.`);
  if (isFolder(to)) throw new UsageError(`file: ${to} is a folder. Name a file in it.`);
  if (!isFolder(dirname(to))) throw new UsageError(`file: there is no folder ${dirname(to)}. Create it first.`);
  const live = realpathSync(database);
  if ([live, `${live}-wal`, `${live}-shm`].includes(join(realpathSync(dirname(to)), basename(to)))) {
    throw new UsageError(`file: ${to} is the live database. Name another file.`);
  }
  const checkFree = (): void => {
    if (!force && existsSync(to)) throw new UsageError(`file: ${to} exists. Name another, or replace it with --force.`);
  };
  checkFree();
  await copy({ from: database, to, restoring: false }, checkFree, signal).catch((error: unknown) => {
    throw new Error(`cannot back up to ${to}: ${messageOf(error)}`);
  });
  return { file: to, bytes: statSync(to).size };
}

export async function restore(file: string, database: string, signal: AbortSignal | undefined): Promise<void> {
  const from = resolve(file);
  if (!statSync(from, { throwIfNoEntry: false })?.isFile()) throw new UsageError(`file: there is no file ${from}.`);
  const checkFree = (): void => {
    // SQLite would replay a log that another database has left into this one.
    const found = [database, `${database}-wal`].find(existsSync);
    if (found) throw new UsageError(`--data: ${found} exists. Restore into an empty folder, or move this one away.`);
  };
  checkFree();
  await mkdir(dirname(database), { recursive: true, mode: 0o700 });
  await copy({ from, to: database, restoring: true }, checkFree, signal).catch((error: unknown) => {
    throw new Error(`cannot restore ${from}: ${messageOf(error)}`);
  });
}
