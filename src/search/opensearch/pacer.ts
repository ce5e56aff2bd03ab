// When the feeder runs: after commits, while someone waits for it, and now and then in a worker. One round at a time.
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../errors.js";
import { ClusterError } from "./cluster.js";
import type { Fed } from "./feeder.js";

/** Between rounds that nobody waits for. Each ends in a refresh, which costs less for many pages at once. */
const ROUND_PAUSE_MS = 1_000;
const POLL_MS = 100;
const RETRY_MS = 500;
const OUTAGE_MS = 30_000;

export class Pacer {
  readonly #round: () => Promise<Fed>;
  readonly #signal: AbortSignal;
  #running: Promise<Fed> | undefined;
  #looping = false;
  #wanted = false;
  #onError: ((message: string) => void) | undefined;

  constructor(round: () => Promise<Fed>, signal: AbortSignal) {
    this.#round = round;
    this.#signal = signal;
  }

  /** Sees that a round begins soon. */
  nudge(): void {
    this.#wanted = true;
    if (!this.#looping) void this.#loop();
  }

  keepGoing(onError: (message: string) => void): void {
    this.#onError = onError;
    this.nudge();
  }

  /**
   * Resolves once a round that began after this call has come as far as `target` says, or with why none can.
   * With a site, only its changes count: the others' are fed at the pace of the processes that crawl them.
   */
  async reach(target: () => Promise<number>, siteId?: number): Promise<string | null> {
    let wanted: number | undefined;
    let failingSince: number | undefined;
    for (;;) {
      const began = performance.now();
      try {
        wanted ??= await target();
        const joined = this.#running !== undefined;
        const fed = await this.#run();
        if (joined) continue;
        if (fed(siteId) >= wanted) return null;
        failingSince = undefined;
        await sleep(POLL_MS);
      } catch (error) {
        failingSince ??= began;
        const hopeless = this.#signal.aborted || (error instanceof ClusterError && error.status === 401);
        if (hopeless || performance.now() - failingSince >= OUTAGE_MS) return messageOf(error);
        await sleep(RETRY_MS);
      }
    }
  }

  async idle(): Promise<void> {
    await this.#running?.catch(messageOf);
  }

  #run(): Promise<Fed> {
    this.#signal.throwIfAborted();
    this.#running ??= this.#round().finally(() => {
      this.#running = undefined;
    });
    return this.#running;
  }

  async #loop(): Promise<void> {
    this.#looping = true;
    let reported: string | undefined;
    while ((this.#wanted || this.#onError) && !this.#signal.aborted) {
      // A round under way may have read the log before the commit that we were told of.
      this.#wanted = this.#running !== undefined;
      const failure = await this.#run().then(() => undefined, messageOf);
      if (failure && failure !== reported && !this.#signal.aborted) this.#onError?.(failure);
      reported = failure;
      this.#wanted ||= failure !== undefined;
      await sleep(ROUND_PAUSE_MS, undefined, { ref: false });
    }
    this.#looping = false;
  }
}
