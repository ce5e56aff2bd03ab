import type { Run } from "./context.js";
import { takeNotices } from "./notified.js";

const BATCH = 200;
/** A batch that is still going after this long has a slow URL in it, which must not hold up the next. */
const SLOW_BATCH_MS = 250;
const BATCHES_AT_ONCE = 4;
/** A notification from another process waits this long at most. Each look is one indexed read. */
const POLL_MS = 20;

/** Takes a site's notifications for whoever holds its lock: at once from this process, and by polling from others. */
export class Lane {
  readonly #run: Run;
  readonly #bell: EventTarget;
  /** The URLs of each batch that is being worked on. */
  readonly #batches = new Map<Promise<void>, string[]>();
  #startedAt = 0;
  #failure: { error: unknown } | undefined;
  #wake = (): void => {};
  readonly #ring = (): void => this.#wake();

  constructor(run: Run, bell: EventTarget) {
    this.#run = run;
    this.#bell = bell;
  }

  /** Beside other work, for as long as that takes. */
  async during<Result>(work: () => Promise<Result>): Promise<Result> {
    let working = true;
    const done = work().finally(() => {
      working = false;
      this.#ring();
    });
    const [result, lane] = await Promise.allSettled([
      done,
      this.#serve(
        () => working,
        () => working,
      ),
    ]);
    if (result.status === "rejected") throw result.reason;
    if (lane.status === "rejected") throw lane.reason;
    return result.value;
  }

  /** Until the queue is empty. After `longestMs`, only until the batches under way are done. */
  drain(longestMs: number): Promise<void> {
    const deadline = performance.now() + longestMs;
    return this.#serve(
      () => performance.now() < deadline || this.#batches.size > 0,
      () => false,
    );
  }

  async #serve(takesMore: () => boolean, waitsForMore: () => boolean): Promise<void> {
    const { settings, signal } = this.#run;
    const timer = setInterval(this.#ring, POLL_MS);
    this.#bell.addEventListener(settings.name, this.#ring);
    try {
      for (;;) {
        const rung = new Promise<void>((resolve) => {
          this.#wake = resolve;
        });
        const isOpen = !signal.aborted && !this.#failure;
        if (isOpen && takesMore()) await this.#startBatch();
        if (this.#batches.size === 0 && !(isOpen && waitsForMore())) break;
        await rung;
      }
    } finally {
      clearInterval(timer);
      this.#bell.removeEventListener(settings.name, this.#ring);
      await Promise.all(this.#batches.keys());
    }
    if (this.#failure) throw this.#failure.error;
  }

  async #startBatch(): Promise<void> {
    const run = this.#run;
    const { size } = this.#batches;
    if (size >= BATCHES_AT_ONCE || (size > 0 && performance.now() - this.#startedAt < SLOW_BATCH_MS)) return;
    const taken = new Set([...this.#batches.values()].flat());
    const notices = (await run.session.dueNotices(run.now(), BATCH + taken.size)).filter(({ url }) => !taken.has(url));
    if (notices.length === 0) return;
    this.#startedAt = performance.now();
    const batch: Promise<void> = takeNotices(run, notices.slice(0, BATCH))
      .catch((error: unknown) => {
        this.#failure ??= { error };
      })
      .finally(() => {
        this.#batches.delete(batch);
        this.#ring();
      });
    this.#batches.set(
      batch,
      notices.slice(0, BATCH).map(({ url }) => url),
    );
  }
}
