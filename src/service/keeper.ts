// Keeps every site fresh while `serve` runs: scheduled runs, queued notifications and held pages.
import { messageOf } from "../errors.js";
import type { Mode } from "../freshness/request.js";
import { sitesWithDueNotices } from "../store/notifications.js";
import type { Store } from "../store/store.js";
import { countHeld } from "../store/urls.js";
import { type Appointment, appointmentsOf, SAMPLE_HELD_MS, SITES_AT_ONCE, TICK_MS } from "./agenda.js";
import type { Described, Directory, KnownSite } from "./directory.js";
import type { Notifier } from "./notifier.js";
import type { Runner } from "./runner.js";

export interface KeepOptions {
  /** How many sites are crawled at once: 4 by default. Notifications do not count. */
  parallel?: number;
  onError?: (message: string) => void;
}

export interface KeeperParts {
  store: Store;
  directory: Directory;
  runner: Runner;
  notifier: Notifier;
  now: () => number;
}

/** A run that could not even record its failure is not started again at once. */
const REST_AFTER_FAILURE_MS = 60_000;

export class Keeper {
  readonly #parts: KeeperParts;
  readonly #options: KeepOptions;
  readonly #stopping = new AbortController();
  readonly #busy = new Map<string, Promise<void>>();
  readonly #restingUntil = new Map<string, number>();
  readonly #sampledAt = new Map<string, number>();
  readonly #agendas = new Map<string, { basis: string; appointments: Appointment[] }>();
  #timer: NodeJS.Timeout | undefined;
  #ticking: Promise<void>;

  constructor(parts: KeeperParts, options: KeepOptions) {
    this.#parts = parts;
    this.#options = options;
    this.#ticking = this.#tick();
  }

  /** Stops the runs that it started, cleanly. They resume when a keeper starts again. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    clearTimeout(this.#timer);
    await this.#ticking;
    await Promise.all(this.#busy.values());
  }

  #fail = (error: unknown): void => this.#options.onError?.(messageOf(error));

  async #tick(): Promise<void> {
    clearTimeout(this.#timer);
    await this.#startWhatIsDue().catch(this.#fail);
    if (!this.#stopping.signal.aborted) this.#timer = setTimeout(() => this.#tickAgain(), TICK_MS);
  }

  #tickAgain(): void {
    if (!this.#stopping.signal.aborted) this.#ticking = this.#ticking.then(() => this.#tick());
  }

  async #startWhatIsDue(): Promise<void> {
    const { store, directory, runner, notifier } = this.#parts;
    const now = this.#parts.now();
    const sites = (await directory.all()).filter(({ name }) => (this.#restingUntil.get(name) ?? 0) <= now);
    const notified = new Set(await sitesWithDueNotices(store.sql, now));
    for (const site of sites.filter(({ stored }) => stored && notified.has(stored.id))) {
      if (!notifier.isDraining(site))
        notifier.drain(site).then((jobs) => this.#restIfFailed(site.name, jobs), this.#fail);
    }

    const running = new Set(runner.active.map(({ site }) => site));
    const idle = sites.filter(({ name }) => !running.has(name) && !this.#busy.has(name));
    const due = idle.flatMap((site) => {
      const appointment = this.#agendaOf(site).find(({ at }) => at <= now);
      return appointment ? [{ site, ...appointment }] : [];
    });
    // Whoever has waited longest goes first, so no site starves.
    for (const { site, mode } of due.sort((a, b) => a.at - b.at)) {
      if (this.#busy.size >= (this.#options.parallel ?? SITES_AT_ONCE)) return;
      if (!site.stored || !(await store.holder(site.stored.id)))
        this.#occupy(site, (described) => this.#crawl(described, mode));
    }
    for (const site of idle) await this.#sampleHeld(site, now);
  }

  #agendaOf(site: KnownSite): Appointment[] {
    const { schedule, timezone, adaptive } = site.described?.settings ?? {};
    const basis = JSON.stringify([
      schedule,
      timezone,
      adaptive,
      site.stored?.memory.lastFull,
      site.stored?.memory.credit,
    ]);
    let agenda = this.#agendas.get(site.name);
    if (agenda?.basis !== basis) {
      agenda = { basis, appointments: appointmentsOf(site) };
      this.#agendas.set(site.name, agenda);
    }
    return agenda.appointments;
  }

  async #sampleHeld(site: KnownSite, now: number): Promise<void> {
    const { store, runner } = this.#parts;
    const sampledAt = this.#sampledAt.get(site.name);
    if (sampledAt !== undefined && now - sampledAt < SAMPLE_HELD_MS) return;
    this.#sampledAt.set(site.name, now);
    if (sampledAt === undefined || !site.stored || (await countHeld(store.sql, site.stored.id)) === 0) return;
    this.#occupy(site, async (described) => {
      if (await runner.heldPagesAreBack(described)) await this.#crawl(described, "full");
    });
  }

  async #crawl(site: Described, mode: Mode): Promise<void> {
    this.#restIfFailed(site.settings.name, [
      await this.#parts.runner.crawl(site, { mode, signal: this.#stopping.signal }),
    ]);
  }

  #restIfFailed(name: string, reports: readonly { outcome: string }[]): void {
    if (reports.some(({ outcome }) => outcome === "failed"))
      this.#restingUntil.set(name, this.#parts.now() + REST_AFTER_FAILURE_MS);
  }

  #occupy({ name, described }: KnownSite, work: (site: Described) => Promise<void>): void {
    if (!described || this.#busy.has(name) || this.#stopping.signal.aborted) return;
    const done = work(described).catch(this.#fail);
    this.#busy.set(
      name,
      done.then(() => {
        this.#busy.delete(name);
        this.#tickAgain();
      }),
    );
  }
}
