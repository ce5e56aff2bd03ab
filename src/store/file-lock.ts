// A lock that the operating system holds, through SQLite's own file locking, and so releases when its process dies.
// Unlike a stored process id, it is right across containers and after a reboot.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { type Connection, connect } from "./sqlite-file.js";

export type LockAttempt = { release: () => void } | { heldBy: string };

/** Long enough to outlast a process that only looks whether the lock is taken. */
const PATIENCE_MS = 10;

function begin(path: string, command: string, timeout: number): Connection | null {
  const db = connect(path, { timeout });
  try {
    db.exec(command);
    return db;
  } catch (error) {
    db.close();
    if ((error as { code?: string }).code === "SQLITE_BUSY") return null;
    throw error;
  }
}

function holderOf(path: string): string {
  return (existsSync(`${path}.holder`) && readFileSync(`${path}.holder`, "utf8")) || "another process";
}

export function takeLock(path: string, holder: string): LockAttempt {
  mkdirSync(dirname(path), { recursive: true });
  const db = begin(path, "PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE", PATIENCE_MS);
  if (!db) return { heldBy: holderOf(path) };
  try {
    writeFileSync(`${path}.holder`, holder);
  } catch {
    // The name is a courtesy. On a full disk the run's first write reports the cause.
  }
  return { release: () => db.close() };
}

/** Who holds the lock, or null if it is free. */
export function lockHolder(path: string): string | null {
  if (!existsSync(path)) return null;
  return begin(path, "PRAGMA schema_version", 0)?.close() ? null : holderOf(path);
}
