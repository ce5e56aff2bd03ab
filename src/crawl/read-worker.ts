import { parentPort } from "node:worker_threads";
import { messageOf } from "../errors.js";
import { type Reading, type ReadJob, readPage } from "./read-page.js";

export type ReadReply = { reading: Reading } | { refusal: string };

parentPort?.on("message", (job: ReadJob) => {
  let reply: ReadReply;
  try {
    reply = { reading: readPage(job) };
  } catch (error) {
    reply = { refusal: messageOf(error) };
  }
  parentPort?.postMessage(reply);
});
