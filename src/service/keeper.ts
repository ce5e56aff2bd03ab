// Keeps every site fresh while `serve` runs: scheduled runs, queued notifications and held pages.
import { messageOf } from "../errors.js";
import type { Mode } from "../freshness/request.js";
import type { Store } from "../store/store.js";
import { Agenda } from "./agenda.js";
import type { Described, Directory, KnownSite } from "./directory.js";
import type { Notifier } from "./notifier.js";
import type { Runner } from "./runner.js";
import { Ticker } from "./ticker.js";

export interface KeepOptions {
  /** How many sites are crawled at once: 4 by default. Notifications do not count. */
  parallel?: number;
  onError?: (message: string) => void;
  /** Stops its runs and starts no more, ahead of `close`. */
  signal?: AbortSignal;
}

export interface KeeperParts {
  store: Store;
  directory: Directory;
  runner: Runner;
  notifier: Notifier;
  now: () => number;
}

export const SITES_AT_ONCE = 4;

export class Keeper {
  readonly #parts: KeeperParts;
  readonly #options: KeepOptions;
  readonly #agenda: Agenda;
  readonly #ticker: Ticker;
  readonly #stopping = new AbortController();
  readonly #signal: AbortSignal;
  readonly #busy = new Map<string, Promise<void>>();

  constructor(parts: KeeperParts, options: KeepOptions) {
    this.#parts = parts;
    this.#options = options;
    this.#signal = AbortSignal.any([this.#stopping.signal, ...(options.signal ? [options.signal] : [])]);
    this.#agenda = new Agenda(parts.store.sql, parts.now);
    this.#ticker = new Ticker(() => this.#startWhatIsDue(), options.onError);
  }

  /** Stops the runs that it started, cleanly. They resume when a keeper starts again. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#ticker.stop();
    await Promise.all(this.#busy.values());
  }

  #fail = (error: unknown): void => this.#options.onError?.(messageOf(error));

  async #startWhatIsDue(): Promise<void> {
    const { store, directory, runner, notifier } = this.#parts;
    const agenda = this.#agenda;
    const sites = await directory.all();
    for (const site of await agenda.notified(sites)) {
      if (agenda.isResting(site) || notifier.isDraining(site)) continue;
      notifier.drain(site).then((jobs) => jobs.map((job) => agenda.restIfFailed(job)), this.#fail);
    }

    const running = new Set(runner.active.map(({ site }) => site));
    const idle = sites.filter(({ name }) => !running.has(name) && !this.#busy.has(name));
    for (const { site, mode } of agenda.runs(idle)) {
      if (this.#busy.size >= (this.#options.parallel ?? SITES_AT_ONCE)) return;
      if (!site.stored || !(await store.holder(site.stored.id)))
        this.#occupy(site, (described) => this.#crawl(described, mode));
    }
    for (const site of await agenda.toSample(idle)) {
      this.#occupy(site, async (described) => {
        if (await runner.heldPagesAreBack(described)) await this.#crawl(described, "full");
      });
    }
  }

  async #crawl(site: Described, mode: Mode): Promise<void> {
    this.#agenda.restIfFailed(await this.#parts.runner.crawl(site, { mode, signal: this.#signal }));
  }

  #occupy({ name, described }: KnownSite, work: (site: Described) => Promise<void>): void {
    if (!described || this.#busy.has(name) || this.#signal.aborted) return;
    const done = work(described).catch(this.#fail);
    this.#busy.set(
      name,
      done.then(() => {
        this.#busy.delete(name);
        this.#ticker.hurry();
      }),
    );
  }
}
