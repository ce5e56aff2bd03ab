import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { messageOf, Refusal } from "../errors.js";
import { LIMITS } from "../limits.js";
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
  /** Sent to the worker, which is busy with the first. */
  tasks: Task[];
  /** Ends the worker when it has been stuck, or idle, for too long. */
  timer?: NodeJS.Timeout;
}

const THREADS = Math.min(availableParallelism(), 4);
/** A worker always has its next pages at hand, so that it never waits for the main thread. */
const TASKS_PER_LANE = 8;
const IDLE_MS = 30_000;

/** Reads pages in worker threads, started on demand. A page that hangs or crashes its thread fails alone. */
export class ReadPool {
  readonly #lanes = new Set<Lane>();
  readonly #waiting: Task[] = [];

  /** Rejects with a Refusal when the page cannot be read. */
  run<Name extends Step>(step: Name, job: ReadJob): Promise<StepResult<Name>> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ step, job, resolve, reject });
      this.#dispatch();
    });
  }

  /** Starts the threads now, for a run that is sure to need them. */
  warm(): void {
    while (this.#lanes.size < THREADS) this.#watch(this.#startLane());
  }

  async close(): Promise<void> {
    await Promise.all([...this.#lanes].map((lane) => this.#endLane(lane, "Freshdex was closed")));
  }

  #dispatch(): void {
    for (let task = this.#waiting[0]; task; task = this.#waiting[0]) {
      let lane: Lane | undefined;
      for (const other of this.#lanes) if (!lane || other.tasks.length < lane.tasks.length) lane = other;
      if (!lane || (lane.tasks.length > 1 && this.#lanes.size < THREADS)) lane = this.#startLane();
      if (lane.tasks.length >= TASKS_PER_LANE) return;
      this.#waiting.shift();
      if (lane.tasks.push(task) === 1) this.#watch(lane);
      lane.worker.postMessage({ step: task.step, job: task.job });
    }
  }

  #startLane(): Lane {
    const worker = new Worker(new URL("./read-worker.js", import.meta.url), {
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: 24, maxOldGenerationSizeMb: LIMITS.readMegabytes },
    });
    const lane: Lane = { worker, tasks: [] };
    worker.on("message", (reply: ReadReply) => {
      const task = lane.tasks.shift();
      this.#watch(lane);
      this.#dispatch();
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
    lane.timer = setTimeout(() => void this.#endLane(lane, reason), busy ? LIMITS.readSeconds * 1000 : IDLE_MS).unref();
    if (busy) lane.worker.ref();
    else lane.worker.unref();
  }

  #endLane(lane: Lane, reason: string): Promise<number> {
    clearTimeout(lane.timer);
    this.#lanes.delete(lane);
    lane.worker.removeAllListeners("message");
    const [culprit, ...innocent] = lane.tasks.splice(0);
    culprit?.reject(new Refusal(reason));
    this.#waiting.unshift(...innocent);
    this.#dispatch();
    return lane.worker.terminate();
  }
}
