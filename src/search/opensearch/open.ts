import { setTimeout as sleep } from "node:timers/promises";
import type { OpenSearchSettings } from "../../site/fleet-settings.js";
import { latestChange } from "../../store/logs.js";
import type { Postgres } from "../../store/postgres/postgres.js";
import type { IndexWriter } from "../../store/session.js";
import type { Engine } from "../engine.js";
import type { IndexEntry } from "../entry.js";
import { Cluster } from "./cluster.js";
import { OpenSearchEngine } from "./engine.js";
import { Feeder } from "./feeder.js";
import { Indices } from "./indices.js";
import { Pacer } from "./pacer.js";
import { Pages } from "./pages.js";
import { seizeTurn } from "./progress.js";
import { analysedPage, deleteInlinks, deletePages, deleteSite, putInlinks, putPages } from "./tables.js";

export { OPENSEARCH_MIGRATIONS } from "./schema.js";

const BUILD_POLL_MS = 250;

export interface OpenSearch {
  engine: Engine;
  writer: IndexWriter;
  /** Until `close`, also feeds what other processes have left, and rebuilds a lost index. Tells of each outage once. */
  keepFeeding(onError: (message: string) => void): void;
  /** Makes a new index from the store, and resolves once searches go to it. */
  rebuild(): Promise<void>;
  close(): Promise<void>;
}

/** Asks nothing of OpenSearch until there is something to feed or find. */
export async function openOpenSearch(settings: OpenSearchSettings, sql: Postgres): Promise<OpenSearch> {
  const closing = new AbortController();
  const cluster = new Cluster(settings, sql);
  const pages = new Pages(sql);
  const feeder = new Feeder(sql, new Indices(cluster), pages, closing.signal);
  const pacer = new Pacer(() => feeder.round(), closing.signal);
  const searchable = (siteId?: number) => pacer.reach(() => latestChange(sql), siteId);
  const turn = (siteId: number, items: unknown[]) => (items.length > 0 ? [seizeTurn(siteId, feeder.holder)] : []);

  const writer: IndexWriter = {
    create: (siteId) => [seizeTurn(siteId, feeder.holder)],
    drop: (siteId) => [...deleteSite(siteId), seizeTurn(siteId, feeder.holder)],
    put(siteId, items) {
      const analysed = items.map(({ id, entry }) => analysedPage(id, entry as IndexEntry));
      pages.keep(analysed);
      return [...putPages(siteId, analysed), ...turn(siteId, items)];
    },
    remove: (siteId, ids) => [...deletePages(siteId, ids), ...deleteInlinks(siteId, ids), ...turn(siteId, ids)],
    putInlinks: (siteId, items) => [putInlinks(siteId, items)],
    // OpenSearch merges its segments by itself.
    compact: () => [],
    committed: () => pacer.nudge(),
    searchable,
  };

  return {
    engine: new OpenSearchEngine(sql, cluster),
    writer,
    keepFeeding: (onError) => pacer.keepGoing(onError),
    async rebuild() {
      while (!(await feeder.build())) await sleep(BUILD_POLL_MS, undefined, { signal: closing.signal });
      const delay = await searchable();
      if (delay) throw new Error(delay);
    },
    async close() {
      closing.abort(new Error("Freshdex has been closed"));
      await Promise.all([cluster.close(), pacer.idle()]);
    },
  };
}
