import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { builtFile } from "../built-file.js";
import { messageOf, Refusal } from "../errors.js";
import { LIMITS } from "../limits.js";
import { movable } from "../transfer.js";
import type { ReadJob } from "./read-page.js";
import type { ReadReply, Step, StepResult } from "./read-worker.js";

interface Task {
  step: Step;
  job: ReadJob;
  resolve: (result: never) => void;
  reject: (error: Error) => void;
}

interface Lane {
  worker: Worker;
  /** It reads HTML, in time that grows with its size. Documents can take any time, so they have lanes of their own. */
  quick: boolean;
  /** Sent to the worker, which is busy with the first. */
  tasks: Task[];
  /** Ends the worker when it has been stuck, or idle, for too long. */
  timer?: NodeJS.Timeout;
}

/** A core is left for fetching and writing. Each thread also compiles the parser anew, which takes a second or two. */
const THREADS = Math.max(1, Math.min(availableParallelism() - 1, 4));
/** One slow document should not hold up all the others. */
const DOCUMENT_THREADS = Math.max(2, THREADS);
/** For all page threads together. With less, a page's objects outlive collections, and are copied in each. */
const YOUNG_MEGABYTES = 48;
/** A worker always has its next pages at hand, so that it never waits for the main thread. */
const PAGES_PER_LANE = 8;
const HUGE_PAGE_BYTES = 1_000_000;
const LARGEST_QUICK_BYTES = 8_000_000;
const MOST_QUICK_TAGS = 300_000;
/** V8 lets garbage pile up in proportion to a thread's limit. A page that may need more is read as a document is. */
const PAGE_MEGABYTES = 200;
const IDLE_MS = 30_000;

function isQuick({ bytes, compressed, headers, extraction }: ReadJob): boolean {
  if (!extraction && !/html/i.test(headers["content-type"] ?? "")) return false;
  if (compressed) return bytes.length <= HUGE_PAGE_BYTES / 10;
  if (bytes.length <= HUGE_PAGE_BYTES) return true;
  let tags = 0;
  for (let at = bytes.indexOf(60); at >= 0 && tags <= MOST_QUICK_TAGS; at = bytes.indexOf(60, at + 1)) tags++;
  return bytes.length <= LARGEST_QUICK_BYTES && tags <= MOST_QUICK_TAGS;
}

/** Reads pages in worker threads, started on demand. A document that hangs or crashes its thread fails alone. */
export class ReadPool {
  readonly #lanes = new Set<Lane>();
  #keepsOne = false;
  readonly #waitingPages: Task[] = [];
  readonly #waitingDocuments: Task[] = [];

  /** Rejects with a Refusal when the page cannot be read. */
  run<Name extends Step>(step: Name, job: ReadJob): Promise<StepResult<Name>> {
    return new Promise((resolve, reject) => {
      const quick = isQuick(job);
      (quick ? this.#waitingPages : this.#waitingDocuments)[job.urgent ? "unshift" : "push"]({
        step,
        job,
        resolve,
        reject,
      });
      this.#dispatch(quick);
    });
  }

  /** Starts the threads now, for a run that is sure to need them. */
  warm(): void {
    while (this.#lanes.size < THREADS) this.#watch(this.#startLane(true));
  }

  /** Ends the threads that nothing needs, for a run that has read its last page. */
  rest(): void {
    const idle = [...this.#lanes].filter((lane) => lane.tasks.length === 0);
    for (const lane of idle.slice(this.#keepsOne ? 1 : 0)) void this.#endLane(lane, "it was idle");
  }

  /** From now on one thread stays, however long it is idle. */
  keepOne(): void {
    this.#keepsOne = true;
    if (this.#lanes.size === 0) this.#watch(this.#startLane(true));
  }

  async close(): Promise<void> {
    await Promise.all([...this.#lanes].map((lane) => this.#endLane(lane, "Freshdex was closed")));
  }

  #dispatch(quick: boolean): void {
    const [waiting, depth, threads] = quick
      ? [this.#waitingPages, PAGES_PER_LANE, THREADS]
      : [this.#waitingDocuments, 1, DOCUMENT_THREADS];
    for (let task = waiting[0]; task; task = waiting[0]) {
      const lanes = [...this.#lanes].filter((other) => other.quick === quick);
      let lane: Lane | undefined;
      for (const other of lanes) if (!lane || other.tasks.length < lane.tasks.length) lane = other;
      if (!lane || (lane.tasks.length >= Math.min(2, depth) && lanes.length < threads)) lane = this.#startLane(quick);
      if (lane.tasks.length >= depth) return;
      // A huge page leaves its thread with tens of megabytes more, so they all go to the same one.
      if (quick && task.job.bytes.length > HUGE_PAGE_BYTES) lane = lanes[0] ?? lane;
      waiting.shift();
      if (lane.tasks.push(task) === 1) this.#watch(lane);
      const { step, job } = task;
      lane.worker.postMessage(
        { step, job },
        quick && !job.compressed && step === "read" ? [...movable(job.bytes)] : [],
      );
    }
  }

  #startLane(quick: boolean): Lane {
    const worker = new Worker(builtFile("crawl/read-worker.js"), {
      execArgv: [],
      resourceLimits: {
        maxYoungGenerationSizeMb: quick ? YOUNG_MEGABYTES / THREADS : 12,
        maxOldGenerationSizeMb: quick ? PAGE_MEGABYTES : LIMITS.readMegabytes,
      },
    });
    const lane: Lane = { worker, quick, tasks: [] };
    worker.on("message", (reply: ReadReply) => {
      const task = lane.tasks.shift();
      this.#watch(lane);
      this.#dispatch(quick);
      if ("result" in reply) task?.resolve(reply.result as never);
      else task?.reject(new Refusal(reply.refusal));
    });
    worker.on("error", (error: NodeJS.ErrnoException) => {
      const tooBig = error.code === "ERR_WORKER_OUT_OF_MEMORY";
      const reason = tooBig ? `reading it takes more than the limit of ${LIMITS.readMegabytes} MB` : messageOf(error);
      void this.#endLane(lane, reason);
    });
    this.#lanes.add(lane);
    return lane;
  }

  #watch(lane: Lane): void {
    clearTimeout(lane.timer);
    const busy = lane.tasks.length > 0;
    const reason = `reading it takes longer than the limit of ${LIMITS.readSeconds} seconds`;
    const expire = (): void => {
      const isLast = lane.quick && ![...this.#lanes].some((other) => other.quick && other !== lane);
      if (busy || !(isLast && this.#keepsOne)) void this.#endLane(lane, reason);
    };
    lane.timer = setTimeout(expire, busy ? LIMITS.readSeconds * 1000 : IDLE_MS).unref();
    if (busy) lane.worker.ref();
    else lane.worker.unref();
  }

  #endLane(lane: Lane, reason: string): Promise<number> {
    clearTimeout(lane.timer);
    this.#lanes.delete(lane);
    lane.worker.removeAllListeners("message");
    for (const task of lane.tasks.splice(0))
      task.reject(new Refusal(lane.quick ? `the thread that was to read it ended: ${reason}` : reason));
    this.#dispatch(lane.quick);
    return lane.worker.terminate();
  }
}
