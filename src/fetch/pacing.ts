import { formatSeconds } from "./failure.js";

/** A longer wait fails the requests instead: the run neither hangs nor disobeys. */
const MAX_WAIT_MS = 120_000;

/** Latency is judged a round of answers at a time. */
const ROUND_SIZE = 12;
/** "Clearly rising" is both of these above the best round so far. */
const SLOW_FACTOR = 3;
const SLOW_MARGIN_MS = 75;

/** A 503 or a timeout may be one broken page. They mean overload once they are this share of recent first tries. */
const OVERLOAD_SHARE = 0.3;
const SHARE_WEIGHT = 1 / 8;

const FIRST_SPACING_MS = 25;
const MAX_SPACING_MS = { overloaded: 200, "rate-limited": 2_000 };
/** What each answer leaves of the spacing. A stated rate limit is approached again more carefully. */
const SPACING_DECAY = { overloaded: 0.7, "rate-limited": 0.93 };

export type Refusal = keyof typeof MAX_SPACING_MS;

export interface Timing {
  sentAt: number;
  /** Until the headers, so page size plays no part. Includes our own stalls: the server took at most this. */
  latencyMs: number;
  /** The part of it in which our event loop had nothing to do: the server took at least this. */
  idleLatencyMs: number;
}

/**
 * How hard one origin may be pressed: halve on trouble, recover step by step.
 * It reads no clock and sets no timer; all times are passed in, in milliseconds on one monotonic clock.
 */
export class Pace {
  crawlDelayMs = 0;
  readonly #maxConcurrency: number;
  #window: number;
  #spacingMs = 0;
  #spacingDecay = SPACING_DECAY.overloaded;
  #lastStartAt = Number.NEGATIVE_INFINITY;
  #pausedUntil = Number.NEGATIVE_INFINITY;
  /** Requests sent before the last slowdown say nothing about the new pace. */
  #slowedAt = Number.NEGATIVE_INFINITY;
  #refusedShare = 0;
  #baselineMs = Number.POSITIVE_INFINITY;
  #strained = false;
  readonly #round = { size: 0, latencies: new Float64Array(ROUND_SIZE), idleLatencies: new Float64Array(ROUND_SIZE) };

  constructor(maxConcurrency: number) {
    this.#maxConcurrency = maxConcurrency;
    this.#window = maxConcurrency;
  }

  get concurrency(): number {
    return Math.floor(this.#window);
  }

  /** How long until the next request may start. */
  waitMs(now: number): number {
    const gapMs = Math.max(this.crawlDelayMs, this.#spacingMs);
    return Math.max(0, this.#pausedUntil - now, this.#lastStartAt + gapMs - now);
  }

  /** Why the wait is too long to sit out, or null. */
  excessiveWait(now: number): string | null {
    if (this.waitMs(now) <= MAX_WAIT_MS) return null;
    const demand =
      this.#pausedUntil - now > MAX_WAIT_MS
        ? `the server asks for a pause of ${formatSeconds(this.#pausedUntil - now)} (Retry-After)`
        : `robots.txt asks for ${formatSeconds(this.crawlDelayMs)} between requests (Crawl-delay)`;
    return `${demand}, and the longest wait is ${formatSeconds(MAX_WAIT_MS)}`;
  }

  started(at: number): void {
    this.#lastStartAt = Math.max(this.#lastStartAt, at);
  }

  pause(now: number, pauseMs: number): void {
    this.#pausedUntil = Math.max(this.#pausedUntil, now + pauseMs);
  }

  answered(now: number, timing: Timing): void {
    this.#refusedShare *= 1 - SHARE_WEIGHT;
    if (timing.sentAt < this.#slowedAt) return;
    if (!this.#strained) {
      this.#window = Math.min(this.#maxConcurrency, this.#window + 1 / this.concurrency);
      this.#spacingMs = this.#spacingMs < FIRST_SPACING_MS / 4 ? 0 : this.#spacingMs * this.#spacingDecay;
    }
    const round = this.#round;
    round.latencies[round.size] = timing.latencyMs;
    round.idleLatencies[round.size] = timing.idleLatencyMs;
    if (++round.size === ROUND_SIZE) this.#judgeRound(now);
  }

  refused(now: number, refusal: Refusal, sentAt: number, isRetry: boolean): void {
    if (refusal === "overloaded") {
      if (isRetry) return;
      this.#refusedShare += (1 - this.#refusedShare) * SHARE_WEIGHT;
      if (this.#refusedShare < OVERLOAD_SHARE) return;
    }
    if (sentAt < this.#slowedAt) return;
    this.#halve(now);
    this.#widenSpacing(Math.max(FIRST_SPACING_MS, this.#spacingMs * 2), refusal);
  }

  /** Compares the quick end of this round with the slow end of the best one, so a mix of pages is no trend. */
  #judgeRound(now: number): void {
    const round = this.#round;
    round.size = 0;
    const atLeastMs = round.idleLatencies.sort()[ROUND_SIZE / 4 - 1] ?? 0;
    const atMostMs = round.latencies.sort()[(ROUND_SIZE * 3) / 4] ?? 0;
    this.#strained = atLeastMs > Math.max(this.#baselineMs * SLOW_FACTOR, this.#baselineMs + SLOW_MARGIN_MS);
    if (!this.#strained) {
      this.#baselineMs = Math.min(this.#baselineMs, atMostMs);
    } else if (this.concurrency > 1) {
      this.#halve(now);
      this.#widenSpacing(FIRST_SPACING_MS, "overloaded");
    } else {
      // Slow even one request at a time: we are not the cause, and this is what these pages cost.
      this.#baselineMs = atMostMs;
      this.#strained = false;
    }
  }

  #halve(now: number): void {
    this.#window = Math.max(1, this.#window / 2);
    this.#slowedAt = now;
    this.#round.size = 0;
  }

  #widenSpacing(spacingMs: number, refusal: Refusal): void {
    this.#spacingMs = Math.max(this.#spacingMs, Math.min(spacingMs, MAX_SPACING_MS[refusal]));
    this.#spacingDecay = SPACING_DECAY[refusal];
  }
}
