// From a notified URL to its site's queue, and from the queue to whoever can work on the site.

import { setTimeout } from "node:timers/promises";
import { bareReport, NO_COUNTS, type RunReport } from "../crawl/report.js";
import { messageOf, UsageError } from "../errors.js";
import { stateOf, type UrlState } from "../freshness/record.js";
import { LIMITS } from "../limits.js";
import { plural } from "../plural.js";
import { homeOf, Scope } from "../site/scope.js";
import { originOf, parseTypedUrl, pathOf, withoutParameters } from "../site/url.js";
import { changesAfter, latestChange } from "../store/logs.js";
import { dueNotices, queueNotices } from "../store/notifications.js";
import type { Sql } from "../store/sql.js";
import { urlsByUrl } from "../store/urls.js";
import type { Directory, KnownSite } from "./directory.js";
import type { Runner } from "./runner.js";

export interface Receipt {
  /** Queued durably, as the site spells them. */
  accepted: { url: string; site: string }[];
  rejected: { url: string; reason: string }[];
}

export interface NotifyReport extends RunReport {
  urls: { url: string; state: UrlState; reason: string }[];
}

type Routed = { site: KnownSite; siteId: number; url: string };

const BUSY_POLL_MS = 50;
/** How long a caller waits for a run that has the site to get to its URLs. They stay queued after that. */
const PATIENCE_MS = 60_000;

/** Gives a URL as the site would store it, or why it is no part of the site. Null if it is on none of its origins. */
function gateOf({ described, stored }: KnownSite): (url: string) => { url: string } | { reason: string } | null {
  if (!described || !stored) return () => null;
  const { settings } = described;
  const homes = settings.startUrls.map((start) => stored.memory.homes?.[start] ?? homeOf([start]));
  const scope = new Scope(settings, homes);
  return (given) => {
    const origin = originOf(given);
    const home = homes.find((other) => other.origin === origin) ?? homes.find(({ via }) => via.includes(origin));
    const url = home && withoutParameters(home.origin + pathOf(given), settings.ignoreParameters);
    if (!url) return null;
    const reason = settings.startUrls.includes(url) ? null : scope.excludes(url);
    return reason ? { reason } : { url };
  };
}

export class Notifier {
  readonly #sql: Sql;
  readonly #directory: Directory;
  readonly #runner: Runner;
  readonly #now: () => number;
  readonly #draining = new Map<number, Promise<RunReport[]>>();
  #closed = false;

  constructor(sql: Sql, directory: Directory, runner: Runner, now: () => number) {
    this.#sql = sql;
    this.#directory = directory;
    this.#runner = runner;
    this.#now = now;
  }

  /** Resolves once the URLs are queued durably. The fetching goes on behind it. */
  async accept(urls: readonly string[], site?: string | string[]): Promise<Receipt> {
    const { routed, rejected } = await this.#route(urls, site);
    await this.#queue(routed);
    for (const known of new Set(routed.map((entry) => entry.site))) {
      (this.#runner.delegate?.takeNotifications(known.name) ?? this.drain(known)).catch(messageOf);
    }
    return { accepted: routed.map(({ url, site: { name } }) => ({ url, site: name })), rejected };
  }

  /** Resolves once the URLs have been fetched, by this instance or by a run that has their site. */
  async notify(urls: readonly string[], site?: string | string[]): Promise<NotifyReport[]> {
    const { routed, rejected } = await this.#route(urls, site);
    if (rejected[0])
      throw new UsageError(`URL: ${rejected[0].url} is not notified, nor any other: ${rejected[0].reason}.`);
    const [started, cursor] = [performance.now(), await latestChange(this.#sql)];
    await this.#queue(routed);
    return Promise.all(
      [...new Set(routed.map((entry) => entry.site))].map(async (known) => {
        const jobs = await this.drain(known);
        const own = routed.filter((entry) => entry.site === known).map(({ url }) => url);
        return {
          ...(await this.#report(known, own, jobs, cursor)),
          durationMs: Math.round(performance.now() - started),
        };
      }),
    );
  }

  /** Sees to it that the site's due notifications are taken. One loop a site, however many ask. */
  drain(site: KnownSite): Promise<RunReport[]> {
    const id = site.stored?.id ?? 0;
    this.#runner.ring(site.name);
    const earlier = this.#draining.get(id);
    // The earlier loop may already have seen an empty queue.
    if (earlier)
      return earlier.then(async (jobs) => ((await this.#isDue(id)) && !isStuck(jobs) ? this.drain(site) : jobs));
    const loop = this.#loop(site, id).finally(() => this.#draining.delete(id));
    this.#draining.set(id, loop);
    return loop;
  }

  isDraining({ stored }: KnownSite): boolean {
    return this.#draining.has(stored?.id ?? 0);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled(this.#draining.values());
  }

  async #isDue(siteId: number): Promise<boolean> {
    return !this.#closed && (await dueNotices(this.#sql, siteId, this.#now(), 1)).length > 0;
  }

  async #loop({ name }: KnownSite, id: number): Promise<RunReport[]> {
    const jobs: RunReport[] = [];
    for (let deadline = performance.now() + PATIENCE_MS; await this.#isDue(id); ) {
      const { described, stored } = await this.#directory.one(name);
      // Until a run has found where the site lives, its scope is not known. That run takes the queue.
      const canFetch = described && Object.keys(stored?.memory.homes ?? {}).length > 0;
      const isCrawling = this.#runner.runOf(name) !== undefined;
      const job = canFetch && !isCrawling ? await this.#runner.takeNotifications(described) : null;
      if (job && job.outcome !== "locked") {
        jobs.push(job);
        if (job.outcome !== "complete") break;
        deadline = performance.now() + PATIENCE_MS;
      } else if ((!canFetch && !isCrawling) || performance.now() > deadline) return [...jobs, job ?? stuck(name)];
      // A pause after a long job lets a waiting crawl have the site.
      if (!job || job.outcome === "locked" || job.durationMs > 1_000) await setTimeout(isCrawling ? 5 : BUSY_POLL_MS);
    }
    return jobs;
  }

  async #route(
    urls: readonly string[],
    site: string | string[] | undefined,
  ): Promise<{ routed: Routed[] } & Pick<Receipt, "rejected">> {
    if (urls.length > LIMITS.notifiedUrls) throw new UsageError(`urls: give at most ${LIMITS.notifiedUrls} at a time.`);
    const gates = (await this.#directory.some(site)).map((known) => ({ known, gate: gateOf(known) }));
    const routed = new Map<string, Routed>();
    const rejected: Receipt["rejected"] = [];
    for (const typed of urls) {
      try {
        const url = parseTypedUrl(typed, "it");
        const rulings = gates.map(({ known, gate }) => ({ known, ...gate(url) }));
        for (const { known, ...ruling } of rulings) {
          if ("url" in ruling)
            routed.set(`${known.name} ${ruling.url}`, { site: known, siteId: known.stored?.id ?? 0, url: ruling.url });
        }
        if (rulings.some((ruling) => "url" in ruling)) continue;
        rejected.push({
          url: typed,
          reason: rulings.find((ruling) => "reason" in ruling)?.reason ?? "it belongs to no crawled site",
        });
      } catch {
        rejected.push({
          url: typed.replace(/\/\/[^/]*@/, "//").slice(0, 200),
          reason: "it is not a plain web address",
        });
      }
    }
    return { routed: [...routed.values()], rejected };
  }

  async #queue(routed: Routed[]): Promise<void> {
    if (routed.length > 0) await this.#sql.write([queueNotices(routed, this.#now())], { urgent: true });
  }

  /** From the store, since the work may have been another process's. */
  async #report({ name, stored }: KnownSite, urls: string[], jobs: RunReport[], cursor: number): Promise<NotifyReport> {
    const id = stored?.id ?? 0;
    const records = await urlsByUrl(this.#sql, id, urls);
    const changes = await changesAfter(this.#sql, cursor, [id], 100_000);
    const wanted = new Set(urls);
    const counts = { ...NO_COUNTS };
    for (const { url, kind } of changes) if (jobs.length > 0 || wanted.has(url)) counts[kind]++;
    const changed = new Set(changes.map(({ url }) => url));
    counts.unchanged = records.filter(({ url, indexed, failed }) => indexed && !failed && !changed.has(url)).length;
    counts.errors = records.filter(({ failed }) => failed).length;
    counts.held = records.filter(({ hold }) => hold).length;
    counts.removed -= records.filter(({ hold, url }) => hold && changed.has(url)).length;
    const sum = (field: "requests" | "bytes"): number => jobs.reduce((total, job) => total + job[field], 0);
    const trouble = jobs.find(({ outcome }) => outcome !== "complete");
    const retries =
      counts.errors > 0
        ? `${plural(counts.errors, "URL")} failed, and will be tried again by "serve" or the next run.`
        : null;
    return {
      site: name,
      mode: "notify",
      outcome: trouble?.outcome ?? (retries ? "incomplete" : "complete"),
      message: trouble
        ? `${trouble.message} The URLs stay queued.`
        : (retries ?? `${plural(urls.length, "URL")} fetched.`),
      requests: sum("requests"),
      notModified: 0,
      bytes: sum("bytes"),
      ...counts,
      durationMs: 0,
      urls: records.map((record) => ({ url: record.url, state: stateOf(record), reason: record.reason })),
    };
  }
}

function isStuck(jobs: readonly RunReport[]): boolean {
  return jobs.some(({ outcome }) => outcome !== "complete");
}

function stuck(site: string): RunReport {
  return bareReport(site, "notify", "incomplete", "The site has no run that could take them yet.");
}
