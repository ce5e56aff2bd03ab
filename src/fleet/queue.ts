// Runs and notifications as graphile-worker jobs. A job is only a prompt: what is owed stands in the store, and a
// worker looks there before it acts, so a job that is lost or doubled does no harm.
import { setTimeout } from "node:timers/promises";
import { Logger, makeWorkerUtils, type WorkerUtils } from "graphile-worker";
import { bareReport, type RunReport } from "../crawl/report.js";
import type { Mode } from "../freshness/request.js";
import type { Delegate } from "../service/backing.js";
import type { Described } from "../service/directory.js";
import type { RunOptions } from "../service/runner.js";
import { recentRuns } from "../store/logs.js";
import type { Postgres } from "../store/postgres/postgres.js";
import type { Store } from "../store/store.js";

export interface Jobs {
  /** Without a mode: whatever the site is due for. */
  run: { site: string; mode?: Mode; force?: boolean };
  sample: { site: string };
  notify: { site: string };
}

const POLL_MS = 200;

export function queueOptions({ pool }: Postgres) {
  // Its log is about its own connections, whose failures reach us through our queries.
  return { pgPool: pool, schema: "freshdex_jobs", logger: new Logger(() => () => {}) };
}

export class Queue implements Delegate {
  readonly #utils: WorkerUtils;
  readonly #store: Store;

  private constructor(utils: WorkerUtils, store: Store) {
    this.#utils = utils;
    this.#store = store;
  }

  static async open(sql: Postgres, store: Store): Promise<Queue> {
    // It migrates its tables as it starts. Processes that meet there would each back off for half a second.
    const client = await sql.pool.connect();
    try {
      await client.query("BEGIN; SELECT pg_advisory_xact_lock(hashtext('freshdex jobs'))");
      return new Queue(await makeWorkerUtils(queueOptions(sql)), store);
    } finally {
      // Closing the connection ends the transaction, and with it the lock.
      client.release(true);
    }
  }

  /** The same job, while it waits, keeps its place in the queue. */
  async add<Name extends keyof Jobs>(name: Name, payload: Jobs[Name]): Promise<void> {
    const jobKey = `${name} ${JSON.stringify(payload)}`;
    await this.#utils.addJob(name as string, payload, { jobKey, jobKeyMode: "preserve_run_at", maxAttempts: 1 });
  }

  async crawl(site: Described, { mode = "full", force = false }: RunOptions, signal: AbortSignal): Promise<RunReport> {
    const { name } = site.settings;
    const { id } = await this.#store.ensure(site);
    const holder = await this.#store.holder(id);
    if (holder) return bareReport(name, mode, "locked", `The site is busy with ${holder}.`);
    const [before] = await recentRuns(this.#store.sql, id, 1);
    await this.add("run", { site: name, mode, force });
    while (!signal.aborted) {
      const [latest] = await recentRuns<RunReport>(this.#store.sql, id, 1).catch(() => []);
      if (latest?.report && latest.startedAt !== before?.startedAt) return latest.report;
      await setTimeout(POLL_MS);
    }
    return bareReport(name, mode, "incomplete", "The run is left to the workers.");
  }

  takeNotifications(site: string): Promise<void> {
    return this.add("notify", { site });
  }

  /** Clears away the jobs of workers that died. */
  tidy(): Promise<void> {
    return this.#utils.cleanup({ tasks: ["DELETE_PERMAFAILED_JOBS"] });
  }

  async close(): Promise<void> {
    await this.#utils.release();
  }
}
