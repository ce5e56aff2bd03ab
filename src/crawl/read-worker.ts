import { Console } from "node:console";
import { on } from "node:events";
import { Writable } from "node:stream";
import { type MessagePort, parentPort } from "node:worker_threads";
import { messageOf } from "../errors.js";
import { movable } from "../transfer.js";
import { extractPage, type ReadJob, readPage } from "./read-page.js";

const STEPS = { extract: extractPage, read: readPage };

export type Step = keyof typeof STEPS;
export type StepResult<Name extends Step> = Awaited<ReturnType<(typeof STEPS)[Name]>>;
export type ReadReply = { result: unknown } | { refusal: string };

// Libraries warn about odd files on the console, where the results go.
globalThis.console = new Console(new Writable({ write: (_chunk, _encoding, done) => done() }));

// One job at a time, in order: the pool knows by its place which job a reply, a hang or a crash belongs to.
for await (const [message] of on(parentPort as MessagePort, "message")) {
  const { step, job }: { step: Step; job: ReadJob } = message;
  const reply: ReadReply = await STEPS[step](job).then(
    (result) => ({ result }),
    (error: unknown) => ({ refusal: messageOf(error) }),
  );
  parentPort?.postMessage(reply, [...movable(reply)]);
}
