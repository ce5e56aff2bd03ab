import type { Job, Tools } from "../crawl/job.js";
import { ReadPool } from "../crawl/read-pool.js";
import type { Progress, RunReport } from "../crawl/report.js";
import { UsageError } from "../errors.js";
import { MODES, type Mode } from "../freshness/request.js";
import type { Store } from "../store/store.js";
import type { Described } from "./directory.js";

export interface RunOptions {
  /** `full` by default. */
  mode?: Mode;
  /** Download every page, whatever its validators say. */
  force?: boolean;
  /** Report what would change, and change nothing. */
  dryRun?: boolean;
  /** Aborting stops the run cleanly, unswept. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

export function checkMode(mode: Mode | undefined): void {
  if (mode === undefined || MODES.includes(mode)) return;
  throw new UsageError(`--mode: there is no mode ${JSON.stringify(mode)}. Use ${MODES.join(", ")}.`);
}

/** Starts work on sites, and sees that none outlives its instance. The crawler's code loads on first use. */
export class Runner {
  readonly #tools: Tools;
  readonly #running = new Map<Promise<unknown>, AbortController>();

  constructor(store: Store, now: () => number) {
    this.#tools = { store, pool: new ReadPool(), now };
  }

  crawl(site: Described, options: RunOptions): Promise<RunReport> {
    const { mode = "full", force = false, dryRun = false, onProgress } = options;
    return this.#start(options.signal, async (signal) => {
      const { crawl } = await import("../crawl/crawl.js");
      return crawl(this.#tools, { ...site, mode, force, dryRun, onProgress, signal });
    });
  }

  approve(site: Described): Promise<RunReport> {
    return this.#start(undefined, async (signal) => {
      const { approve } = await import("../crawl/held.js");
      return approve(this.#tools, jobFor(site, "approve", signal));
    });
  }

  heldPagesAreBack(site: Described): Promise<boolean> {
    return this.#start(undefined, async (signal) => {
      const { heldPagesAreBack } = await import("../crawl/held.js");
      return heldPagesAreBack(this.#tools, jobFor(site, "sample", signal));
    });
  }

  async close(): Promise<void> {
    for (const controller of this.#running.values()) controller.abort();
    await Promise.allSettled(this.#running.keys());
    await this.#tools.pool.close();
  }

  async #start<Result>(
    outer: AbortSignal | undefined,
    work: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const controller = new AbortController();
    const stop = (): void => controller.abort();
    if (outer?.aborted) stop();
    outer?.addEventListener("abort", stop);
    const running = work(controller.signal);
    this.#running.set(running, controller);
    try {
      return await running;
    } finally {
      this.#running.delete(running);
      outer?.removeEventListener("abort", stop);
    }
  }
}

function jobFor(site: Described, mode: string, signal: AbortSignal): Job {
  return { ...site, mode, dryRun: false, signal };
}
