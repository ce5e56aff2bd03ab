// A worker process: it queues the work that has fallen due anywhere in the fleet, and takes jobs off the queue.
import { setTimeout } from "node:timers/promises";
import { run, type TaskList } from "graphile-worker";
import { messageOf } from "../errors.js";
import { MODES, type Mode } from "../freshness/request.js";
import { appointmentsOf, SAMPLE_HELD_MS, SITES_AT_ONCE, TICK_MS } from "../service/agenda.js";
import type { KnownSite } from "../service/directory.js";
import type { KeeperParts, KeepOptions } from "../service/keeper.js";
import { sitesWithDueNotices } from "../store/notifications.js";
import type { Postgres } from "../store/postgres/postgres.js";
import { countHeld } from "../store/urls.js";
import { type Jobs, type Queue, queueOptions } from "./queue.js";

/** A job that is waiting is not queued again for this long. */
const REQUEUE_MS = 5_000;
const TIDY_MS = 3_600_000;
const NOTIFIED_SITES_AT_ONCE = 4;

/** Of the sites that nobody has: the mode of any last run that never ended, because its worker died. */
async function freeSites(sql: Postgres): Promise<Map<number, Mode | undefined>> {
  const rows = await sql.all<{ id: number; mode: string | null }>(
    `SELECT id, (SELECT CASE WHEN report IS NULL THEN mode END FROM runs WHERE site_id = id ORDER BY token DESC LIMIT 1) AS mode
     FROM sites WHERE NOT EXISTS (SELECT 1 FROM leases WHERE site_id = id AND until > clock_timestamp())`,
  );
  return new Map(rows.map(({ id, mode }) => [id, MODES.find((known) => known === mode)]));
}

function owedRun(site: KnownSite, free: Map<number, Mode | undefined>, now: number): Mode | undefined {
  if (!site.described || (site.stored && !free.has(site.stored.id))) return undefined;
  return free.get(site.stored?.id ?? 0) ?? appointmentsOf(site).find(({ at }) => at <= now)?.mode;
}

export async function work(
  sql: Postgres,
  queue: Queue,
  parts: KeeperParts,
  options: KeepOptions,
): Promise<{ stop(): Promise<void> }> {
  const { directory, runner, notifier, now } = parts;
  const stopping = new AbortController();
  const { signal } = stopping;
  const fail = (error: unknown): void => options.onError?.(messageOf(error));

  const task = <Name extends keyof Jobs>(
    act: (site: KnownSite, job: Jobs[Name]) => Promise<unknown>,
  ): TaskList[string] => {
    return async (payload) => {
      const job = payload as Jobs[Name];
      await directory
        .one(job.site)
        .then((site) => (signal.aborted ? null : act(site, job)))
        .catch(fail);
    };
  };
  const runs: TaskList = {
    run: task<"run">(async ({ name }, { mode, force }) => {
      // In this order: a run that ends between the two readings has then either its lease or its record seen.
      const free = await freeSites(sql);
      const site = await directory.one(name);
      const chosen = mode ?? owedRun(site, free, now());
      if (site.described && chosen) await runner.crawl(site.described, { mode: chosen, force, signal });
    }),
    sample: task<"sample">(async ({ name, described }) => {
      if (described && (await runner.heldPagesAreBack(described))) await queue.add("run", { site: name, mode: "full" });
    }),
  };
  const start = (taskList: TaskList, concurrency: number): ReturnType<typeof run> =>
    run({
      ...queueOptions(sql),
      taskList,
      concurrency,
      noHandleSignals: true,
      pollInterval: TICK_MS,
      parsedCronItems: [],
    });
  const runners = [
    await start(runs, options.parallel ?? SITES_AT_ONCE),
    await start({ notify: task<"notify">((site) => notifier.drain(site)) }, NOTIFIED_SITES_AT_ONCE),
  ];

  const doneAt = new Map<string, number>();
  const every = async (intervalMs: number, key: string, act: () => Promise<unknown>): Promise<void> => {
    if (now() - (doneAt.get(key) ?? -Infinity) < intervalMs) return;
    doneAt.set(key, now());
    await act();
  };
  const queueWhatIsDue = async (): Promise<void> => {
    const free = await freeSites(sql);
    const notified = new Set(await sitesWithDueNotices(sql, now()));
    for (const known of await directory.all()) {
      const { name: site, stored } = known;
      if (owedRun(known, free, now())) await every(REQUEUE_MS, `run ${site}`, () => queue.add("run", { site }));
      if (!stored || !free.has(stored.id)) continue;
      if (notified.has(stored.id)) await every(REQUEUE_MS, `notify ${site}`, () => queue.add("notify", { site }));
      await every(
        SAMPLE_HELD_MS,
        `sample ${site}`,
        async () => (await countHeld(sql, stored.id)) > 0 && queue.add("sample", { site }),
      );
    }
    await every(TIDY_MS, "tidy", () => queue.tidy());
  };
  const ticking = (async (): Promise<void> => {
    while (!signal.aborted) {
      await queueWhatIsDue().catch(fail);
      await setTimeout(TICK_MS, null, { signal }).catch(messageOf);
    }
  })();

  return {
    async stop() {
      stopping.abort();
      await Promise.allSettled([ticking, ...runners.map((each) => each.stop())]);
    },
  };
}
