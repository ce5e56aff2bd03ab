// What an owner does from afar. Unlike the rest of the library, it never reveals a secret or reaches into the machine.
import { setImmediate, setTimeout } from "node:timers/promises";
import type { RunReport } from "../../crawl/report.js";
import { messageOf, UsageError } from "../../errors.js";
import { MODES, type Mode } from "../../freshness/request.js";
import { parseTypedUrl, pathOf } from "../../site/url.js";
import { recentRuns } from "../../store/logs.js";
import { CAUSES, type Cause, countLeftOut } from "../../store/reports.js";
import type { Analytics } from "../analytics.js";
import { type Described, describedOf, type KnownSite } from "../directory.js";
import type { DoctorReport } from "../doctor/index.js";
import type { KeeperParts } from "../keeper.js";
import { BYTE_ORDER_MARK, csvLine } from "./csv.js";
import { Conflict, NotFound } from "./errors.js";
import { eraseExcluded } from "./exclude.js";
import { inspect, urlOn } from "./inspect.js";
import { overviewOf, runsOf } from "./overview.js";
import { REPORTS, type ReportName, type Stretch } from "./reports.js";
import { editable, patched, type SettingsPatch, type VisibleSettings, visibleSettings } from "./settings.js";

export interface ReportOptions {
  /** Of `not-indexed`: only the URLs with this cause. */
  cause?: Cause;
  after?: string;
  limit?: number;
}

const PREVIEWED_CHANGES = 200;
const PREVIEW_ORDER = ["removed", "added", "updated", "held"];
const CSV_ROWS_AT_ONCE = 200;
/** How long a run that has been told to stop, or a batch of notifications, may take to let go of the site. */
const PATIENCE_MS = 30_000;
const POLL_MS = 20;

const busy = (holder: string): Conflict => new Conflict(`The site is busy with ${holder}.`);

function unlessLocked<Report extends RunReport>(report: Report): Report {
  if (report.outcome === "locked") throw new Conflict(report.message);
  return report;
}

export class Admin {
  readonly #parts: KeeperParts;
  readonly #analytics: Analytics;
  /** The doctor's latest examination of each site, by name: a site has no id until its first run. */
  readonly #diagnoses = new Map<string, DoctorReport>();
  #lastChange: Promise<unknown> = Promise.resolve();

  constructor(parts: KeeperParts, analytics: Analytics) {
    this.#parts = parts;
    this.#analytics = analytics;
  }

  async sites() {
    return Promise.all((await this.#parts.directory.all()).map((site) => overviewOf(this.#parts, site)));
  }

  async overview(name: string) {
    return overviewOf(this.#parts, await this.#site(name));
  }

  async runs(name: string, limit = 100) {
    return runsOf(this.#parts.store.sql, await this.#id(name), limit);
  }

  /** Creates a site and starts its first crawl, without waiting for it. */
  add(typed: string, name?: string, settings: SettingsPatch = {}) {
    return this.#inTurn(async () => {
      const { directory, store } = this.#parts;
      const url = parseTypedUrl(typed, "url");
      const named = name?.trim() || undefined;
      const sites = [...(await directory.all()), ...(await directory.orphans())];
      const taken = sites.find((site) => (named ? site.name === named : site.startUrls.includes(url)));
      if (taken) throw new Conflict(`${named ? "name" : "url"}: that is already the site ${taken.name}.`);
      const plain = await directory.describe(url, { site: named }).catch((error) => {
        throw error instanceof UsageError ? new UsageError(error.message.replace(/^--site/, "name")) : error;
      });
      const described = patched(plain.settings, settings);
      await store.ensure(described);
      this.#launch(described, "full");
      return this.overview(described.settings.name);
    });
  }

  /** Stops the site's run, and erases all that is stored of it. */
  delete(name: string): Promise<void> {
    return this.#inTurn(async () => {
      const site = await this.#site(name);
      editable(site, 'Take it out there, then run "freshdex delete".');
      await this.#clear(site);
      const holder = await this.#parts.store.delete(site.stored?.id ?? 0, this.#parts.now());
      if (holder) throw busy(holder);
      this.#diagnoses.delete(name);
    });
  }

  async settings(name: string): Promise<VisibleSettings> {
    return visibleSettings(describedOf(await this.#site(name)));
  }

  /** Search settings apply at once, and the others from the next run. */
  configure(name: string, patch: SettingsPatch): Promise<VisibleSettings> {
    return this.#save(name, () => patch);
  }

  /** Adds to the site's best bets or synonyms. */
  tune(name: string, list: "bestBets" | "synonyms", entry: unknown): Promise<VisibleSettings> {
    return this.#save(name, ({ search }) => ({ search: { [list]: [...search[list], entry] } }));
  }

  /** What a run with these settings would do. It saves and changes nothing. */
  async preview(name: string, patch: SettingsPatch, mode: Mode = "none", signal?: AbortSignal) {
    const described = patched(editable(await this.#site(name)), patch);
    const run = await this.#parts.runner.crawl(described, { mode, dryRun: true, signal });
    const { changes = [], ...report } = unlessLocked(run);
    changes.sort((a, b) => PREVIEW_ORDER.indexOf(a.change) - PREVIEW_ORDER.indexOf(b.change));
    return { ...report, changes: changes.slice(0, PREVIEWED_CHANGES) };
  }

  /** Starts a run, without waiting for it. */
  start(name: string, mode: Mode = "full", force = false) {
    return this.#inTurn(async () => {
      const site = await this.#site(name);
      const { crawling, holder } = await overviewOf(this.#parts, site);
      if (crawling) throw busy(holder ?? "a run that is starting");
      this.#launch(describedOf(site), mode, force);
      return this.overview(name);
    });
  }

  /** Resolves once the site is free. A run of another process on the same data folder cannot be stopped from here. */
  async stop(name: string) {
    await this.#clear(await this.#site(name));
    return this.overview(name);
  }

  async approve(name: string): Promise<RunReport> {
    return unlessLocked(await this.#parts.runner.approve(describedOf(await this.#site(name))));
  }

  async inspect(name: string, url: string) {
    const site = await this.#site(name);
    return inspect(this.#parts.store.sql, site, urlOn(site, url));
  }

  async refetch(name: string, url: string): Promise<RunReport> {
    const [report] = await this.#parts.notifier.notify([urlOn(await this.#site(name), url)], name);
    const { urls, ...summary } = report as NonNullable<typeof report>;
    return summary;
  }

  /** A run under way goes by the old settings, and could bring the page back. It is stopped, and then resumed. */
  exclude(name: string, typed: string): Promise<RunReport> {
    return this.#inTurn(async () => {
      const { store, runner } = this.#parts;
      const site = await this.#site(name);
      const url = urlOn(site, typed);
      const path = pathOf(url);
      const current = editable(site, `Add ${JSON.stringify(path)} to its exclude list there.`);
      if (!(await this.overview(name)).origins.includes(new URL(url).origin)) {
        throw new UsageError(`url: ${url} is not on this site.`);
      }
      if (path.includes("*")) {
        throw new UsageError("url: a pattern reads its * as anything, so other pages could go too. Edit exclude.");
      }
      const described = patched(current, { exclude: [...new Set([...current.exclude, path])] });
      for (let interrupted: Mode | undefined; ; ) {
        interrupted = (await this.#clear(site)) ?? interrupted;
        await store.describe(site.stored?.id ?? 0, described);
        // The schedule may have begun a run with the old settings just before they were replaced.
        if (runner.runOf(name)) continue;
        const report = await runner.amend(described, "exclude", (space) => eraseExcluded(space, url));
        if (report.outcome === "locked") continue;
        if (interrupted) this.#launch(described, interrupted);
        return report;
      }
    });
  }

  /** Has the doctor sample the site. Its findings are then in the `doctor` report, for as long as this instance lives. */
  async examine(name: string, signal?: AbortSignal) {
    const site = await this.#site(name);
    const { doctor } = await import("../doctor/index.js");
    const diagnosis = await doctor(site.name, { signal }, [site]).catch((error) => {
      throw new Conflict(messageOf(error));
    });
    this.#diagnoses.set(name, diagnosis);
    const { message, pages, pagesAgain, bytes, bytesAgain, requests } = diagnosis;
    return { message, pages, pagesAgain, bytes, bytesAgain, requests };
  }

  /** How many URLs each cause keeps out of the index, up to 10,000. */
  async causes(name: string): Promise<{ cause: Cause; count: number }[]> {
    const siteId = await this.#id(name);
    const counts = await Promise.all(
      CAUSES.map(async (cause) => ({ cause, count: await countLeftOut(this.#parts.store.sql, siteId, cause) })),
    );
    return counts.filter(({ count }) => count > 0);
  }

  async report(
    name: string,
    report: ReportName,
    options: ReportOptions = {},
  ): Promise<Stretch & { columns: string[] }> {
    const { cause, after = "", limit = 50 } = options;
    const site = await this.#site(name);
    const siteId = site.stored?.id ?? 0;
    const { columns, read } = REPORTS[report];
    const sources = { sql: this.#parts.store.sql, analytics: this.#analytics, diagnosis: this.#diagnoses.get(name) };
    return { columns, ...(await read({ ...sources, site, siteId, cause, after, limit })) };
  }

  /** The whole report, a stretch at a time. */
  async *csv(name: string, report: ReportName, { cause }: ReportOptions = {}): AsyncGenerator<string> {
    yield BYTE_ORDER_MARK + csvLine(REPORTS[report].columns);
    for (let after: string | null = ""; after !== null; await setImmediate()) {
      const { columns, rows, next } = await this.report(name, report, { cause, after, limit: CSV_ROWS_AT_ONCE });
      yield rows.map((row) => csvLine(columns.map((column) => row[column]))).join("");
      after = next;
    }
  }

  async #site(name: string): Promise<KnownSite> {
    const site = (await this.#parts.directory.all()).find((known) => known.name === name);
    if (!site) throw new NotFound(`site: there is no site named ${JSON.stringify(name)}.`);
    return site;
  }

  async #id(name: string): Promise<number> {
    return (await this.#site(name)).stored?.id ?? 0;
  }

  /** Each change reads the settings that the one before it wrote. */
  #inTurn<Result>(change: () => Promise<Result>): Promise<Result> {
    const result = this.#lastChange.then(change);
    this.#lastChange = result.catch(messageOf);
    return result;
  }

  #save(name: string, patchOf: (current: Described["settings"]) => SettingsPatch): Promise<VisibleSettings> {
    return this.#inTurn(async () => {
      const site = await this.#site(name);
      const current = editable(site);
      const described = patched(current, patchOf(current));
      await this.#parts.store.describe(site.stored?.id ?? 0, described);
      return visibleSettings(described);
    });
  }

  /** Whatever goes wrong is in the run's stored report. It throws only when the instance is closing. */
  #launch(site: Described, mode: Mode, force = false): void {
    this.#parts.runner.crawl(site, { mode, force }).catch(messageOf);
  }

  /** Stops the site's run and waits until it has let go. Gives its mode, if there was one. */
  async #clear({ name, stored }: KnownSite): Promise<Mode | undefined> {
    const { store, runner } = this.#parts;
    const siteId = stored?.id ?? 0;
    let stopped: Mode | undefined;
    for (const deadline = performance.now() + PATIENCE_MS; ; await setTimeout(POLL_MS)) {
      const holder = await store.holder(siteId);
      const [latest] = await recentRuns(store.sql, siteId, 1);
      const own = runner.runOf(name);
      if (!holder && !own) return stopped;
      // Only a crawl is logged with a mode that can be resumed. Other work is short, and is waited for.
      const logged = holder?.startsWith(`a ${latest?.mode} run`) && MODES.find((mode) => mode === latest?.mode);
      const running = own?.mode ?? (logged || undefined);
      const heard = [runner.stop(name), await store.askToStop(siteId)].includes(true);
      if ((running && !heard && !stopped) || performance.now() > deadline) {
        throw new Conflict(`The site is busy with ${holder}. Stop it there, or wait for it.`);
      }
      stopped ??= running;
    }
  }
}
