import { unpackIds } from "../freshness/packed-ids.js";
import { stateOf, type UrlRecord, type UrlState } from "../freshness/record.js";
import { Scope } from "../site/scope.js";
import { linkTexts, sourcesOf } from "../store/links.js";
import { historyOf } from "../store/logs.js";
import type { Sql } from "../store/sql.js";
import { urlsById, urlsByUrl } from "../store/urls.js";
import type { KnownSite } from "./directory.js";
import { isoTime } from "./status.js";

export interface Explanation {
  url: string;
  site: string | null;
  state: UrlState | "unknown";
  reason: string;
  searchable: boolean;
  depth: number | null;
  checkedAt: string | null;
  indexedAt: string | null;
  etag: string | null;
  lastModified: string | null;
  /** Changes to its document, newest first. */
  history: { at: string | null; change: string; reason: string }[];
  /** The first of the pages that link to it. */
  linkedFrom: { url: string; text: string }[];
}

const LISTED = 50;

async function linksTo(sql: Sql, siteId: number, target: number): Promise<Explanation["linkedFrom"]> {
  const ids = await sourcesOf(sql, siteId, target, LISTED);
  const texts = await linkTexts(sql, siteId, ids);
  return (await urlsById(sql, siteId, ids)).map(({ id, url, links }) => {
    return { url, text: texts.get(id)?.[unpackIds(links).indexOf(target)]?.split("\t")[0] ?? "" };
  });
}

function facts(url: string, record?: UrlRecord): Omit<Explanation, "site" | "state" | "reason"> {
  return {
    url,
    searchable: Boolean(record?.indexed),
    depth: record?.depth ?? null,
    checkedAt: isoTime(record?.checkedAt),
    indexedAt: isoTime(record?.indexed ? record.indexedAt : null),
    etag: record?.etag ?? null,
    lastModified: record?.lastModified ?? null,
    history: [],
    linkedFrom: [],
  };
}

function explainUnknown(url: string, sites: readonly KnownSite[]): Explanation {
  const rulings = sites.flatMap(({ name, described, stored }) => {
    const homes = Object.values(stored?.memory.homes ?? {});
    if (homes.length === 0) return [];
    const scope = new Scope(described?.settings ?? { include: [], exclude: [] }, homes);
    return [{ site: name, exclusion: scope.excludes(url), near: scope.origins.includes(new URL(url).origin) }];
  });
  const inScope = rulings.find(({ exclusion }) => !exclusion);
  const nearest = inScope ?? rulings.find(({ near }) => near) ?? (rulings.length === 1 ? rulings[0] : undefined);
  if (!nearest) return { site: null, state: "unknown", reason: "it belongs to no crawled site", ...facts(url) };
  const reason = nearest.exclusion ?? "no crawled page links to it, or only with nofollow";
  return { site: nearest.site, state: inScope ? "unknown" : "excluded", reason, ...facts(url) };
}

/** Where sites overlap, the one that has the URL in its index answers. */
export async function explain(sql: Sql, sites: readonly KnownSite[], url: string): Promise<Explanation> {
  const found: { site: string; siteId: number; record: UrlRecord }[] = [];
  for (const { name, stored } of sites) {
    const [record] = stored ? await urlsByUrl(sql, stored.id, [url]) : [];
    if (stored && record) found.push({ site: name, siteId: stored.id, record });
  }
  const best = found.find(({ record }) => record.indexed) ?? found.find(({ record }) => !record.exclusion) ?? found[0];
  if (!best) return explainUnknown(url, sites);
  const { site, siteId, record } = best;
  const history = await historyOf(sql, siteId, record.id, LISTED);
  return {
    site,
    state: stateOf(record),
    reason: record.reason,
    ...facts(url, record),
    history: history.map(({ at, kind, reason }) => ({ at: isoTime(at), change: kind, reason })),
    linkedFrom: await linksTo(sql, siteId, record.id),
  };
}
