import { PluginHost } from "../crawl/plugins/host.js";
import { messageOf } from "../errors.js";
import type { SearchResult } from "../search/types.js";
import type { SiteSettings } from "../site/settings.js";
import { appendErrors } from "../store/logs.js";
import type { Sql } from "../store/sql.js";
import type { KnownSite } from "./directory.js";

interface Loaded {
  /** Changes with the site's plug-in settings, and when a run finds that their code has changed. */
  generation: string;
  host: PluginHost;
  ready: Promise<void>;
}

/** A visitor is waiting. */
const TIMEOUT_MS = 1_000;
const LOG_EVERY_MS = 60_000;

/** Runs plug-ins' `results` hooks. If one fails, the visitor gets the results as they were. */
export class ResultHooks {
  readonly #sql: Sql;
  readonly #now: () => number;
  readonly #loaded = new Map<number, Loaded>();
  readonly #loggedAt = new Map<number, number>();

  constructor(sql: Sql, now: () => number) {
    this.#sql = sql;
    this.#now = now;
  }

  async adjust(sites: readonly KnownSite[], found: SearchResult): Promise<SearchResult> {
    let result = found;
    for (const { described, stored } of sites) {
      if (!stored?.memory.adjustsResults || !described?.settings.plugins.length) continue;
      try {
        const { host, ready } = this.#load(stored.id, stored.memory.pluginSignature, described.settings);
        await ready;
        result = await host.call("results", [result], TIMEOUT_MS);
      } catch (error) {
        this.#log(stored.id, messageOf(error));
      }
    }
    return result;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#loaded.values()].map(({ host }) => host.close()));
  }

  #load(siteId: number, signature: string | undefined, settings: SiteSettings): Loaded {
    const generation = JSON.stringify([signature, settings.plugins]);
    const known = this.#loaded.get(siteId);
    if (known?.generation === generation) return known;
    // Searches that are under way may still finish with the old instance.
    if (known) setTimeout(() => void known.host.close(), TIMEOUT_MS).unref();
    const host = new PluginHost(settings);
    const loaded = { generation, host, ready: host.load() };
    this.#loaded.set(siteId, loaded);
    return loaded;
  }

  #log(siteId: number, message: string): void {
    const at = this.#now();
    if (at - (this.#loggedAt.get(siteId) ?? 0) < LOG_EVERY_MS) return;
    this.#loggedAt.set(siteId, at);
    // A log that cannot be written must not cost a search.
    this.#sql.write([appendErrors(siteId, [{ url: null, message, at }])]).catch(messageOf);
  }
}
