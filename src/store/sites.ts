import type { TemplateEntries } from "../extract/template.js";
import type { Credit, LastmodRecord } from "../freshness/adaptive.js";
import type { LastFullRun } from "../freshness/schedule.js";
import type { Distrust } from "../freshness/trust.js";
import type { Home } from "../site/scope.js";
import type { SiteSettings } from "../site/settings.js";
import { type Sql, type Statement, statement } from "./sql.js";

/** What a site's runs hand on to each other. */
export interface SiteMemory {
  /** By start URL. */
  homes?: Record<string, Home>;
  /** The start URLs, patterns and depth that the stored pages were last held against. */
  scopeSignature?: string;
  /** The start origins that were on public addresses. */
  publicOrigins?: string[];
  /** Since when every run has been refused at the start URLs. */
  refusedSince?: number | undefined;
  /** When a run began that was killed or stopped, until one reaches its end. */
  interruptedAt?: number | undefined;
  /** By group of similar URLs. */
  distrusted?: Record<string, Distrust>;
  /** A plug-in has a `results` hook, so searches must load it. */
  adjustsResults?: boolean;
  pluginSignature?: string;
  /** What the site repeats on its pages. */
  template?: TemplateEntries;
  /** Pages have changed since the template was learnt. */
  templateStale?: boolean;
  /** Pages may have been trimmed by another template than this one. */
  trimStale?: boolean;
  /** The page that the site gives, as a 200 or at the end of a redirect, for a URL that does not exist. */
  notFound?: { exact: string; byRedirect: boolean };
  /** The last complete run rendered its pages in a browser. */
  rendered?: boolean;
  lastFull?: LastFullRun;
  /** When the latest complete full run began. */
  completeAt?: number;
  lastmod?: LastmodRecord;
  credit?: Credit;
  /** How long the last adaptive run took. */
  adaptiveMs?: number;
  /** The in-links in the index may be behind the stored links. */
  inlinksStale?: boolean;
}

/** A site of the settings file is described by that file alone, and its secrets are never stored. */
export type SiteDescription =
  | { fromConfig: false; settings: SiteSettings }
  | { fromConfig: true; settings: Pick<SiteSettings, "name" | "startUrls"> };

export type StoredSite = SiteDescription & {
  id: number;
  name: string;
  memory: SiteMemory;
  private: boolean;
  lockToken: number;
  /** Changes with every write to the site's index. */
  indexVersion: number;
  /** How many pages are searchable. */
  pages: number;
  /** Documents written or deleted since the index was last compacted. */
  churn: number;
};

type Row = Omit<StoredSite, "settings" | "memory"> & { settings: string; memory: string };

const SELECT = `SELECT id, name, settings, from_config AS "fromConfig", memory, private, lock_token AS "lockToken",
  index_version AS "indexVersion", pages, churn FROM sites`;

function toSite(row: Row): StoredSite {
  return {
    ...row,
    fromConfig: Boolean(row.fromConfig),
    private: Boolean(row.private),
    settings: JSON.parse(row.settings),
    memory: JSON.parse(row.memory),
  };
}

/**
 * Lists the sites, reading them again only once another connection has committed: the writer's, or another process's.
 * The list is shared between callers, which must not change it.
 */
export function siteLister(sql: Sql): () => Promise<readonly StoredSite[]> {
  let known: { version?: string; sites: StoredSite[] } = { sites: [] };
  return async () => {
    const version = await sql.sitesVersion();
    if (version !== known.version) {
      known = { version, sites: (await sql.all<Row>(`${SELECT} ORDER BY name`)).map(toSite) };
    }
    return known.sites;
  };
}

export async function findSite(sql: Sql, name: string): Promise<StoredSite | undefined> {
  return (await sql.all<Row>(`${SELECT} WHERE name = ?`, name)).map(toSite)[0];
}

function stored({ fromConfig, settings }: SiteDescription): [string, number] {
  const { name, startUrls } = settings;
  return [JSON.stringify(fromConfig ? { name, startUrls } : settings), Number(fromConfig)];
}

export function insertSite(description: SiteDescription): Statement {
  return statement(
    "INSERT INTO sites (name, settings, from_config) VALUES (?, ?, ?) ON CONFLICT (name) DO NOTHING",
    description.settings.name,
    ...stored(description),
  );
}

export function describeSite(siteId: number, description: SiteDescription): Statement {
  return statement("UPDATE sites SET settings = ?, from_config = ? WHERE id = ?", ...stored(description), siteId);
}

/** Opens a transaction that only the holder of this token may make. */
export function fence(siteId: number, token: number): Statement {
  const check = statement("UPDATE sites SET lock_token = lock_token WHERE id = ? AND lock_token = ?", siteId, token);
  return { ...check, orFail: "another run has taken over this site" };
}
