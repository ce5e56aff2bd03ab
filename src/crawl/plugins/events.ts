import { messageOf } from "../../errors.js";
import type { Batch } from "../../store/session.js";
import type { PluginEvent } from "./chain.js";
import type { PluginHost } from "./host.js";

/** Tells plug-ins, in order, of what has been committed, without holding the run up. */
export class PluginEvents {
  readonly #host: PluginHost;
  readonly #failures = new Set<string>();
  #told: Promise<void> = Promise.resolve();

  constructor(host: PluginHost) {
    this.#host = host;
  }

  committed({ changes, errors }: Pick<Batch, "changes" | "errors">): void {
    if (this.#host.abilities.hooks.length === 0) return;
    this.tell([
      ...changes.map(
        ({ kind, url, reason }): PluginEvent =>
          kind === "removed" ? ["removed", { url, reason }] : ["indexed", { url, change: kind }],
      ),
      ...errors.map(({ url, message }): PluginEvent => ["error", { url, message }]),
    ]);
  }

  tell(events: PluginEvent[]): void {
    const wanted = events.filter(([hook]) => this.#host.has(hook));
    if (wanted.length === 0) return;
    this.#told = this.#told.then(async () => {
      const failures = await this.#host.call("tell", [wanted]).catch((error: unknown) => [messageOf(error)]);
      for (const failure of failures) this.#failures.add(failure);
    });
  }

  /** Waits until all has been told, and gives what the listeners threw. */
  async failures(): Promise<string[]> {
    await this.#told;
    return [...this.#failures];
  }
}
