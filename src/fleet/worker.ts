// A worker process: it queues the work that has fallen due anywhere in the fleet, and takes jobs off the queue.
import { run, type TaskList } from "graphile-worker";
import { messageOf } from "../errors.js";
import { MODES, type Mode } from "../freshness/request.js";
import { Agenda } from "../service/agenda.js";
import type { KnownSite } from "../service/directory.js";
import { type KeeperParts, type KeepOptions, SITES_AT_ONCE } from "../service/keeper.js";
import { TICK_MS, Ticker } from "../service/ticker.js";
import type { Postgres } from "../store/postgres/postgres.js";
import { type Jobs, type Queue, queueOptions } from "./queue.js";

/** A job that is waiting is not queued again for this long. */
const REQUEUE_MS = 5_000;
const TIDY_MS = 3_600_000;
const NOTIFIED_SITES_AT_ONCE = 4;

/** A site that nobody has. `unfinished` is the mode of a last run that never ended, because its worker died. */
type FreeSite = KnownSite & { unfinished: Mode | undefined };

async function freeSites(sql: Postgres, list: () => Promise<KnownSite[]>): Promise<FreeSite[]> {
  const rows = await sql.all<{ id: number; mode: string | null }>(
    `SELECT id, (SELECT CASE WHEN report IS NULL THEN mode END FROM runs WHERE site_id = id ORDER BY token DESC LIMIT 1) AS mode
     FROM sites WHERE NOT EXISTS (SELECT 1 FROM leases WHERE site_id = id AND until > clock_timestamp())`,
  );
  const free = new Map(rows.map(({ id, mode }) => [id, MODES.find((known) => known === mode)]));
  // Listed second: a run that ends between the two readings has then either its lease or its record seen.
  return (await list())
    .filter(({ described, stored }) => described && (!stored || free.has(stored.id)))
    .map((site) => ({ ...site, unfinished: free.get(site.stored?.id ?? 0) }));
}

function owedRuns(sites: FreeSite[], agenda: Agenda): { site: KnownSite; mode: Mode }[] {
  const resumed = sites.flatMap((site) =>
    site.unfinished && !agenda.isResting(site) ? { site, mode: site.unfinished } : [],
  );
  return [...resumed, ...agenda.runs(sites.filter(({ unfinished }) => !unfinished))];
}

export async function work(
  sql: Postgres,
  queue: Queue,
  parts: KeeperParts,
  options: KeepOptions,
): Promise<{ stop(): Promise<void> }> {
  const { directory, runner, notifier, now } = parts;
  const agenda = new Agenda(sql, now);
  const stopping = new AbortController();
  const signal = AbortSignal.any([stopping.signal, ...(options.signal ? [options.signal] : [])]);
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
    run: task<"run">(async (known, { mode, force }) => {
      const [owed] = mode
        ? [{ site: known, mode }]
        : owedRuns(await freeSites(sql, () => directory.some(known.name)), agenda);
      if (!owed?.site.described) return;
      agenda.restIfFailed(await runner.crawl(owed.site.described, { mode: owed.mode, force, signal }));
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
  const prompt = (job: keyof Jobs, { name: site }: KnownSite): Promise<void> =>
    every(REQUEUE_MS, `${job} ${site}`, () => queue.add(job, { site }));
  const ticker = new Ticker(async () => {
    const sites = await freeSites(sql, () => directory.all());
    for (const { site } of owedRuns(sites, agenda)) await prompt("run", site);
    for (const site of await agenda.notified(sites)) await prompt("notify", site);
    for (const site of await agenda.toSample(sites)) await prompt("sample", site);
    await every(TIDY_MS, "tidy", () => queue.tidy());
  }, options.onError);

  return {
    async stop() {
      stopping.abort();
      await Promise.allSettled([ticker.stop(), ...runners.map((each) => each.stop())]);
    },
  };
}
