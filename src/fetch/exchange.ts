import { STATUS_CODES } from "node:http";
import { performance } from "node:perf_hooks";
import type { Dispatcher } from "undici";
import { LIMITS } from "../limits.js";
import { VERSION } from "../version.js";
import { ACCEPT_ENCODING, bodyTooLarge, decodeBody } from "./body.js";
import type { Connection } from "./connection.js";
import {
  explainError,
  type FailedTry,
  failedTry,
  formatSeconds,
  isReset,
  PROXY_WANTS_CREDENTIALS,
  type SocketError,
} from "./failure.js";
import { readHeaders, retryAfterMs } from "./headers.js";
import type { Timing } from "./pacing.js";
import type { Answer, FetchRequest } from "./types.js";

const DEFAULT_HEADERS = {
  "user-agent": `Freshdex/${VERSION} (self-hosted site search crawler)`,
  accept: "text/html,application/xhtml+xml,*/*;q=0.8",
  "accept-encoding": ACCEPT_ENCODING,
};

/** An unwanted body is read to its end only while that is cheaper than a new connection. */
const DRAIN_BYTES = 64 * 1024;
const DRAIN_MS = 500;

/** A request may last this many timeouts, plus the time its body has earned by arriving. */
const DEADLINE_TIMEOUTS = 3;
const EARNING_BYTES_PER_MS = 256;

export interface ExchangeOwner {
  readonly totals: { requests: number; bytes: number };
  /** Called once, when the connection is free again. */
  finished(exchange: Exchange, outcome: Answer | FailedTry): void;
}

/** One try of one request: undici's events in, one outcome out. */
export class Exchange implements Dispatcher.DispatchHandler, Timing {
  readonly connection: Connection;
  readonly #request: FetchRequest;
  readonly #owner: ExchangeOwner;
  sentAt = performance.now();
  latencyMs = 0;
  idleLatencyMs = 0;
  #idleAtSend = 0;
  #sent = false;
  #done = false;
  #ageMs = 0;
  #silenceMs = 0;
  #bytes = 0;
  /** What the headers said. Final, whatever becomes of the body, unless `#chunks` is collecting it. */
  #verdict: Answer | FailedTry | undefined;
  #chunks: Buffer[] | undefined;

  constructor(connection: Connection, request: FetchRequest, owner: ExchangeOwner) {
    this.connection = connection;
    this.#request = request;
    this.#owner = owner;
  }

  start(path: string): void {
    const { headers, post } = this.#request;
    const all = { ...DEFAULT_HEADERS, ...headers, ...(post && { "content-type": post.type }) };
    this.connection.send(path, all, post?.body, this);
  }

  /** Ages the exchange. Time is counted in ticks, so a stall of our own event loop is not blamed on the server. */
  tick(tickMs: number, timeoutMs: number): void {
    if (this.#verdict && !this.#chunks) {
      if (this.#ageMs >= DRAIN_MS) this.abort(this.#verdict);
    } else if (this.#silenceMs >= timeoutMs) {
      const what = this.#sent ? (this.#chunks ? "no more of the body from" : "no answer from") : "no connection to";
      const message = `timeout: ${what} ${this.connection.origin.host} in ${formatSeconds(timeoutMs)}`;
      this.abort(failedTry("timeout", message, "later"));
    } else if (this.#ageMs >= DEADLINE_TIMEOUTS * timeoutMs + this.#bytes / EARNING_BYTES_PER_MS) {
      this.abort(
        failedTry("timeout", `timeout: the body was still arriving after ${formatSeconds(this.#ageMs)}`, "never"),
      );
    }
    this.#ageMs += tickMs;
    this.#silenceMs += tickMs;
  }

  /** Ends the exchange at the cost of its socket. */
  abort(outcome: Answer | FailedTry): void {
    if (this.#done) return;
    this.#done = true;
    // undici may be in the middle of parsing for this socket.
    queueMicrotask(() => {
      this.connection.reset();
      this.#owner.finished(this, outcome);
    });
  }

  onConnect(): void {
    this.#owner.totals.requests++;
    this.#sent = true;
    this.#silenceMs = 0;
    this.sentAt = performance.now();
    this.#idleAtSend = performance.nodeTiming.idleTime;
  }

  onHeaders(status: number, rawHeaders: Buffer[]): boolean {
    if (status < 200) return true;
    this.latencyMs = performance.now() - this.sentAt;
    this.idleLatencyMs = performance.nodeTiming.idleTime - this.#idleAtSend;
    this.#ageMs = this.#silenceMs = 0;
    const headers = readHeaders(rawHeaders);
    const answer: Answer = { kind: "answer", status, headers, body: null };
    const length = Number(headers["content-length"] ?? 0);
    if (status < 300 && status !== 206 && (this.#request.wantsBody?.(headers) ?? true)) {
      this.#verdict = answer;
      this.#chunks = [];
      if (length > LIMITS.bodyBytes) this.abort(bodyTooLarge());
    } else {
      this.#verdict = judgeStatus(answer, this.#request.headers?.range !== undefined);
      if (length > DRAIN_BYTES) this.abort(this.#verdict);
    }
    return true;
  }

  onData(chunk: Buffer): boolean {
    this.#owner.totals.bytes += chunk.length;
    this.#bytes += chunk.length;
    this.#silenceMs = 0;
    if (this.#chunks) {
      if (this.#bytes > LIMITS.bodyBytes) this.abort(bodyTooLarge());
      else this.#chunks.push(chunk);
    } else if (this.#verdict && this.#bytes > DRAIN_BYTES) this.abort(this.#verdict);
    return true;
  }

  onComplete(): void {
    if (this.#done || !this.#verdict) return;
    // undici takes a reset for the end of a body that has no stated length.
    if (this.#chunks && this.connection.broken) {
      this.abort(this.#cutOff());
      return;
    }
    const outcome = this.#chunks ? this.#withBody(this.#verdict as Answer, this.#chunks) : this.#verdict;
    this.#done = true;
    this.#owner.finished(this, outcome);
  }

  onError(error: SocketError): void {
    if (this.#done) return;
    if (this.#verdict) {
      this.abort(this.#chunks ? this.#cutOff() : this.#verdict);
      return;
    }
    const failed = explainError(error, this.connection.origin);
    this.abort(this.connection.reused && isReset(error) ? { ...failed, retry: "stale" } : failed);
  }

  #cutOff(): FailedTry {
    return failedTry("body", `the body was cut off after ${this.#bytes} bytes`, "later");
  }

  #withBody(answer: Answer, chunks: Buffer[]): Answer | FailedTry {
    const { headers, status } = answer;
    const statedEmpty = status === 204 || headers["content-length"] === "0";
    const body = decodeBody(chunks, this.#bytes, statedEmpty ? undefined : headers["content-encoding"]);
    return body instanceof Uint8Array ? { ...answer, body } : body;
  }
}

/** A status that says nothing about the URL is a failure. So is a 206 that was not asked for: a part is no page. */
function judgeStatus(answer: Answer, askedForRange: boolean): Answer | FailedTry {
  const { status, headers } = answer;
  if (status === 407) return failedTry("network", PROXY_WANTS_CREDENTIALS, "never");
  if (status < 500 && status !== 408 && status !== 429 && (status !== 206 || askedForRange)) return answer;
  const message = `HTTP ${status} ${STATUS_CODES[status] ?? ""}`.trimEnd();
  return {
    kind: "failed",
    failure: { kind: "failure", cause: "status", message, status },
    retry: "later",
    pauseMs: retryAfterMs(headers, Date.now()),
  };
}
