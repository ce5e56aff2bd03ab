// The one writer: a worker thread that runs each message as a transaction.
import { parentPort, workerData } from "node:worker_threads";
import { messageOf } from "../errors.js";
import type { Statement } from "./sql.js";
import { connect, transactor } from "./sqlite-file.js";

const db = connect(workerData as string);
// In WAL mode a power cut can then cost the last transactions, but never consistency.
db.pragma("synchronous = NORMAL");
db.pragma("secure_delete = ON");
db.pragma("cache_size = -4000");
const transact = transactor(db);

export type WriterRequest = Statement[] | "tidy" | "close";

parentPort?.on("message", (request: WriterRequest) => {
  try {
    if (request === "close") db.close();
    else if (request === "tidy") {
      db.pragma("incremental_vacuum");
      // Waits only briefly for readers: the next checkpoint finishes what this one cannot.
      db.pragma("busy_timeout = 200");
      db.pragma("wal_checkpoint(TRUNCATE)");
      db.pragma("busy_timeout = 60000");
    } else transact(request);
    parentPort?.postMessage(null);
  } catch (error) {
    parentPort?.postMessage(messageOf(error));
  }
});
