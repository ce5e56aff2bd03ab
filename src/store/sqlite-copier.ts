// A worker thread that copies a database into an empty file, and posts null or what went wrong.
import { parentPort, workerData } from "node:worker_threads";
import { messageOf } from "../errors.js";
import { connect, migrate, schemaVersion } from "./sqlite-file.js";

export interface CopyJob {
  from: string;
  to: string;
  /** The source is checked first, and the copy is made ready for use. */
  restoring: boolean;
}

function copy({ from, to, restoring }: CopyJob): void {
  const source = connect(from, { readonly: true });
  try {
    const hasSites = source.prepare("SELECT 1 FROM sqlite_schema WHERE name IN ('sites', 'urls')").all().length === 2;
    if (schemaVersion(source) === 0 || !hasSites) throw new Error("it is no Freshdex database");
    if (restoring && source.pragma("quick_check(1)", { simple: true }) !== "ok") throw new Error("it is damaged");
    // One read transaction, so the copy is of one moment. In WAL mode no writer waits for it.
    source.prepare("VACUUM INTO ?").run(to);
  } finally {
    source.close();
  }
  if (!restoring) return;
  const restored = connect(to);
  try {
    // VACUUM INTO leaves the journal mode behind, and without WAL searches would wait on crawls.
    restored.pragma("journal_mode = WAL");
    migrate(restored);
  } finally {
    restored.close();
  }
}

try {
  copy(workerData as CopyJob);
  parentPort?.postMessage(null);
} catch (error) {
  parentPort?.postMessage(messageOf(error));
}
