import { parentPort } from "node:worker_threads";
import { messageOf } from "../errors.js";
import { extractPage, type ReadJob, readPage } from "./read-page.js";

const STEPS = { extract: extractPage, read: readPage };

export type Step = keyof typeof STEPS;
export type StepResult<Name extends Step> = Awaited<ReturnType<(typeof STEPS)[Name]>>;
export type ReadReply = { result: unknown } | { refusal: string };

parentPort?.on("message", ({ step, job }: { step: Step; job: ReadJob }) => {
  let reply: ReadReply;
  try {
    reply = { result: STEPS[step](job) };
  } catch (error) {
    reply = { refusal: messageOf(error) };
  }
  parentPort?.postMessage(reply);
});
