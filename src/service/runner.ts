import type { Job, Tools, Work } from "../crawl/job.js";
import { ReadPool } from "../crawl/read-pool.js";
import type { Progress, RunReport } from "../crawl/report.js";
import { messageOf, UsageError } from "../errors.js";
import { MODES, type Mode } from "../freshness/request.js";
import { BY_OWNER } from "../store/locks.js";
import { appendErrors, recentRuns } from "../store/logs.js";
import { findSite } from "../store/sites.js";
import type { Store } from "../store/store.js";
import type { Delegate } from "./backing.js";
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

/** A crawl that this instance has under way. */
export interface ActiveRun {
  site: string;
  mode: Mode;
  dryRun: boolean;
  startedAt: number;
  progress: Progress | null;
}

export function checkMode(mode: Mode | undefined): void {
  if (mode === undefined || MODES.includes(mode)) return;
  throw new UsageError(`--mode: there is no mode ${JSON.stringify(mode)}. Use ${MODES.join(", ")}.`);
}

/** Starts work on sites, and sees that none outlives its instance. The crawler's code loads on first use. */
export class Runner {
  /** Told of every report but a dry run's. */
  readonly listeners = new Set<(report: RunReport) => void>();
  /** Set in a fleet's `serve`, which leaves all but dry runs to the workers. */
  delegate: Delegate | undefined;
  readonly #tools: Tools;
  readonly #running = new Map<Promise<unknown>, AbortController>();
  readonly #active = new Map<ActiveRun, AbortController>();
  #closed = false;

  constructor(store: Store, now: () => number) {
    this.#tools = { store, pool: new ReadPool(), now, bell: new EventTarget() };
  }

  get active(): ActiveRun[] {
    return [...this.#active.keys()];
  }

  /** The run of the site that this instance has under way. A dry run does not count. */
  runOf(site: string): ActiveRun | undefined {
    return this.active.find((run) => run.site === site && !run.dryRun);
  }

  crawl(site: Described, options: RunOptions): Promise<RunReport> {
    const { mode = "full", force = false, dryRun = false } = options;
    const run: ActiveRun = { site: site.settings.name, mode, dryRun, startedAt: this.#tools.now(), progress: null };
    const onProgress = (progress: Progress): void => {
      run.progress = progress;
      options.onProgress?.(progress);
    };
    return this.#start(options.signal, async (controller) => {
      const { signal } = controller;
      this.#active.set(run, controller);
      if (this.delegate && !dryRun)
        return this.delegate.crawl(site, options, signal).finally(() => this.#active.delete(run));
      if (!dryRun) this.#tools.store.sql.warm?.();
      const report = await import("../crawl/crawl.js")
        .then(({ crawl }) => crawl(this.#tools, { ...site, mode, force, dryRun, onProgress, signal }))
        .finally(() => this.#active.delete(run));
      if (dryRun) return report;
      if (site.settings.webhooks.length > 0 && !signal.aborted) await this.#callWebhooks(site, report);
      return this.#tell(report);
    });
  }

  /** Stops this instance's crawls of the site. False if it has none. */
  stop(site: string): boolean {
    const runs = [...this.#active].filter(([run]) => run.site === site);
    for (const [, controller] of runs) controller.abort(BY_OWNER);
    return runs.length > 0;
  }

  approve(site: Described): Promise<RunReport> {
    return this.#start(undefined, async ({ signal }) => {
      const { approve } = await import("../crawl/held.js");
      return this.#tell(await approve(this.#tools, jobFor(site, "approve", signal)));
    });
  }

  /** Works out the site's in-links again from its stored links. */
  relink(site: Described): Promise<RunReport> {
    return this.#start(undefined, async ({ signal }) => {
      const [{ runJob }, { restoreInlinks }] = await Promise.all([
        import("../crawl/job.js"),
        import("../crawl/inlinks.js"),
      ]);
      return runJob(this.#tools, jobFor(site, "migrate", signal), async (space) => {
        await restoreInlinks(space);
        return { outcome: "complete", message: "The site was moved into the fleet." };
      });
    });
  }

  /** Brief work on a few of the site's stored records, with no request. */
  amend(site: Described, mode: string, work: Work): Promise<RunReport> {
    return this.#start(undefined, async ({ signal }) => {
      const { runJob } = await import("../crawl/job.js");
      return this.#tell(await runJob(this.#tools, { ...jobFor(site, mode, signal), brief: true }, work));
    });
  }

  heldPagesAreBack(site: Described): Promise<boolean> {
    return this.#start(undefined, async ({ signal }) => {
      const { heldPagesAreBack } = await import("../crawl/held.js");
      return heldPagesAreBack(this.#tools, jobFor(site, "sample", signal));
    });
  }

  /** Tells a run of this instance that its site has notifications. */
  ring(site: string): void {
    this.#tools.bell.dispatchEvent(new Event(site));
  }

  takeNotifications(site: Described): Promise<RunReport> {
    return this.#start(undefined, async ({ signal }) => {
      const { takeNotifications } = await import("../crawl/notify-job.js");
      return this.#tell(await takeNotifications(this.#tools, jobFor(site, "notify", signal)));
    });
  }

  /** Has a notification's code loaded and a thread waiting, so that the first one is as quick as the rest. */
  async standBy(): Promise<void> {
    this.#tools.pool.keepOne();
    await import("../crawl/notify-job.js");
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const controller of this.#running.values()) controller.abort();
    await Promise.allSettled(this.#running.keys());
    await this.#tools.pool.close();
  }

  #tell(report: RunReport): RunReport {
    for (const listener of report.outcome === "locked" ? [] : this.listeners) listener(report);
    return report;
  }

  async #callWebhooks({ settings }: Described, report: RunReport): Promise<void> {
    const { store, now } = this.#tools;
    const { callWebhooks, eventsOf } = await import("./webhooks.js");
    // A store that has failed must not silence the word of it.
    const id = (await findSite(store.sql, settings.name).catch(() => undefined))?.id ?? 0;
    const [, previous] = await recentRuns<RunReport>(store.sql, id, 2).catch(() => []);
    const problems = await callWebhooks(settings.webhooks, eventsOf(report, previous?.report ?? undefined), report);
    const errors = problems.map((message) => ({ url: null, message, at: now() }));
    if (errors.length > 0) await store.sql.write([appendErrors(id, errors)]).catch(messageOf);
  }

  async #start<Result>(
    outer: AbortSignal | undefined,
    work: (controller: AbortController) => Promise<Result>,
  ): Promise<Result> {
    if (this.#closed) throw new Error("this Freshdex instance is closed");
    const controller = new AbortController();
    const stop = (): void => controller.abort();
    if (outer?.aborted) stop();
    outer?.addEventListener("abort", stop);
    const running = work(controller);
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
