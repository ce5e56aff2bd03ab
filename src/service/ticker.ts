import { messageOf } from "../errors.js";

export const TICK_MS = 1_000;

/** Does something now, and again a second after each time, never twice at once. */
export class Ticker {
  readonly #tick: () => Promise<void>;
  #timer: NodeJS.Timeout | undefined;
  #ticking = Promise.resolve();
  #stopped = false;

  constructor(act: () => Promise<void>, onError: ((message: string) => void) | undefined) {
    this.#tick = async () => {
      clearTimeout(this.#timer);
      await act().catch((error: unknown) => onError?.(messageOf(error)));
      if (!this.#stopped) this.#timer = setTimeout(() => this.hurry(), TICK_MS);
    };
    this.hurry();
  }

  /** Does it again without the wait. */
  hurry(): void {
    if (!this.#stopped) this.#ticking = this.#ticking.then(this.#tick);
  }

  stop(): Promise<void> {
    this.#stopped = true;
    clearTimeout(this.#timer);
    return this.#ticking;
  }
}
