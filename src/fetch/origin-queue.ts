import { performance } from "node:perf_hooks";
import { Connection, type Network } from "./connection.js";
import { Exchange, type ExchangeOwner } from "./exchange.js";
import { type FailedTry, failedTry } from "./failure.js";
import { Pace } from "./pacing.js";
import type { Answer, Failure, FetchRequest } from "./types.js";

const TRIES = 3;
const BACKOFF_FACTOR = 3;
const MAX_TICK_MS = 250;
const STOPPED = failedTry("stopped", "the run was stopped", "never");

export interface QueueSettings extends Network {
  concurrency: number;
  timeoutMs: number;
  retryDelayMs: number;
  totals: ExchangeOwner["totals"];
}

interface Job {
  request: FetchRequest;
  path: string;
  resolve: (result: Answer | Failure) => void;
  failedTries: number;
  metStaleSocket: boolean;
  next: Job | undefined;
}

/** The requests to one origin: starts them as its pace allows, and tries failed ones again. */
export class OriginQueue implements ExchangeOwner {
  readonly totals: ExchangeOwner["totals"];
  readonly #origin: URL;
  readonly #settings: QueueSettings;
  readonly #pace: Pace;
  #first: Job | undefined;
  #last: Job | undefined;
  readonly #running = new Map<Exchange, Job>();
  readonly #backingOff = new Map<Job, NodeJS.Timeout>();
  readonly #freeConnections: Connection[] = [];
  #wakeTimer: NodeJS.Timeout | undefined;
  /** One timer serves the deadlines of all running requests. */
  #ticker: NodeJS.Timeout | undefined;
  #stopped = false;

  constructor(origin: string, settings: QueueSettings) {
    this.totals = settings.totals;
    this.#origin = new URL(origin);
    this.#settings = settings;
    this.#pace = new Pace(settings.concurrency);
  }

  fetch(request: FetchRequest, path: string): Promise<Answer | Failure> {
    return new Promise((resolve) => {
      const job: Job = { request, path, resolve, failedTries: 0, metStaleSocket: false, next: undefined };
      if (request.urgent || !this.#first || !this.#last) this.#putFirst(job);
      else {
        this.#last.next = job;
        this.#last = job;
      }
      this.#advance();
    });
  }

  setCrawlDelay(delayMs: number): void {
    this.#pace.crawlDelayMs = delayMs;
    this.#wake();
  }

  /** Fails every request, present and future, and leaves no socket or timer. */
  stop(): void {
    this.#stopped = true;
    clearInterval(this.#ticker);
    for (const job of this.#backingOff.keys()) this.#endBackoff(job);
    for (const exchange of this.#running.keys()) exchange.abort(STOPPED);
    for (const connection of this.#freeConnections) connection.reset();
    this.#wake();
  }

  finished(exchange: Exchange, outcome: Answer | FailedTry): void {
    const job = this.#running.get(exchange) as Job;
    this.#running.delete(exchange);
    this.#freeConnections.push(exchange.connection);
    // The server counts from when it saw the request, which a handshake may have delayed.
    this.#pace.started(exchange.sentAt);
    if (outcome.kind === "answer") {
      this.#pace.answered(exchange.sentAt + exchange.latencyMs, exchange);
      job.resolve(outcome);
    } else {
      this.#slowDown(job, outcome, exchange.sentAt);
      this.#retryOrFail(job, outcome);
    }
    this.#wake();
  }

  #slowDown(job: Job, { failure, pauseMs }: FailedTry, sentAt: number): void {
    const now = performance.now();
    if (pauseMs !== undefined) this.#pace.pause(now, pauseMs);
    const overloaded = failure.status === 503 || failure.status === 504 || failure.cause === "timeout";
    if (overloaded || failure.status === 429) {
      this.#pace.refused(now, overloaded ? "overloaded" : "rate-limited", sentAt, job.failedTries > 0);
    }
  }

  #retryOrFail(job: Job, { failure, retry }: FailedTry): void {
    const excessiveWait = this.#pace.excessiveWait(performance.now());
    if (retry === "never" || (job.request.post && retry !== "stale") || this.#stopped) {
      job.resolve(failure);
    } else if (excessiveWait) {
      job.resolve({ ...failure, message: `${failure.message}; ${excessiveWait}` });
    } else if (retry === "stale" && !job.metStaleSocket) {
      job.metStaleSocket = true;
      this.#putFirst(job);
    } else if (++job.failedTries < TRIES) {
      const delayMs = this.#settings.retryDelayMs * BACKOFF_FACTOR ** (job.failedTries - 1);
      this.#backingOff.set(
        job,
        setTimeout(() => this.#endBackoff(job), delayMs),
      );
    } else {
      job.resolve(failure);
    }
  }

  #endBackoff(job: Job): void {
    clearTimeout(this.#backingOff.get(job));
    this.#backingOff.delete(job);
    this.#putFirst(job);
    this.#wake();
  }

  #putFirst(job: Job): void {
    job.next = this.#first;
    if (!this.#first) this.#last = job;
    this.#first = job;
  }

  /** Looks at the queue afresh, since the wait may have changed. */
  #wake(): void {
    clearTimeout(this.#wakeTimer);
    this.#wakeTimer = undefined;
    this.#advance();
  }

  #advance(): void {
    while (this.#first && !this.#wakeTimer) {
      const job = this.#first;
      const now = performance.now();
      const refusal = this.#refusal(now);
      if (refusal) {
        this.#first = job.next;
        job.resolve(refusal);
        continue;
      }
      if (this.#running.size >= this.#pace.concurrency) return;
      const waitMs = this.#pace.waitMs(now);
      if (waitMs > 0) {
        this.#wakeTimer = setTimeout(() => this.#wake(), Math.ceil(waitMs));
        return;
      }
      this.#first = job.next;
      job.next = undefined;
      this.#pace.started(now);
      this.#start(job);
    }
  }

  #refusal(now: number): Failure | null {
    if (this.#stopped) return STOPPED.failure;
    const excessiveWait = this.#pace.excessiveWait(now);
    return excessiveWait ? { kind: "failure", cause: "limit", message: `not requested: ${excessiveWait}` } : null;
  }

  #start(job: Job): void {
    const connection = this.#freeConnections.pop() ?? new Connection(this.#origin, this.#settings);
    const exchange = new Exchange(connection, job.request, this);
    this.#running.set(exchange, job);
    this.#ticker ??= this.#startTicker();
    exchange.start(job.path);
  }

  #startTicker(): NodeJS.Timeout {
    const { timeoutMs } = this.#settings;
    const tickMs = Math.min(MAX_TICK_MS, timeoutMs / 4);
    return setInterval(() => {
      for (const exchange of this.#running.keys()) exchange.tick(tickMs, timeoutMs);
      if (this.#running.size > 0) return;
      clearInterval(this.#ticker);
      this.#ticker = undefined;
    }, tickMs);
  }
}
