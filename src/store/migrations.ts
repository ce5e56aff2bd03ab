import { ANALYTICS_SCHEMA } from "./analytics.js";
import { DOCUMENTS_SCHEMA } from "./documents.js";
import { EDITS_SCHEMA } from "./edits.js";
import { REPORTS_SCHEMA } from "./reports.js";

/**
 * The schema, one step a version. A released step is never edited: a change is a new step at the end.
 * The database's `user_version` is the number of steps it has taken.
 */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE sites (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    settings TEXT NOT NULL,
    from_config INTEGER NOT NULL,
    memory TEXT NOT NULL DEFAULT '{}',
    private INTEGER NOT NULL DEFAULT 0,
    lock_token INTEGER NOT NULL DEFAULT 0,
    index_version INTEGER NOT NULL DEFAULT 0,
    pages INTEGER NOT NULL DEFAULT 0,
    churn INTEGER NOT NULL DEFAULT 0
  );

  CREATE TABLE urls (
    site_id INTEGER NOT NULL,
    id INTEGER NOT NULL,
    url TEXT NOT NULL,
    reason TEXT NOT NULL,
    exclusion TEXT,
    failed INTEGER NOT NULL,
    depth INTEGER,
    parent INTEGER,
    supplier TEXT,
    listed INTEGER NOT NULL,
    checked_at INTEGER,
    verified_at INTEGER,
    fetch_sequence INTEGER NOT NULL,
    etag TEXT,
    last_modified TEXT,
    modified_since TEXT,
    verdict TEXT,
    robots_header TEXT,
    links TEXT NOT NULL,
    text_links INTEGER NOT NULL,
    links_hash TEXT,
    canonical INTEGER,
    lastmod INTEGER,
    lastmod_is_day INTEGER NOT NULL,
    lastmod_seen INTEGER,
    watched_since INTEGER,
    edits REAL NOT NULL,
    finds INTEGER NOT NULL,
    form TEXT,
    title_hash INTEGER,
    lead_hash INTEGER,
    gist INTEGER,
    trimmed INTEGER,
    fingerprint TEXT,
    signature TEXT,
    staged TEXT,
    copy TEXT,
    copy_links TEXT,
    document_id INTEGER,
    indexed TEXT,
    indexed_at INTEGER,
    size INTEGER,
    inlinks_hash TEXT,
    hold TEXT,
    held_since INTEGER,
    spared INTEGER NOT NULL,
    UNIQUE (site_id, id),
    UNIQUE (site_id, url)
  );
  CREATE INDEX urls_held ON urls (site_id, id) WHERE hold IS NOT NULL;
  CREATE INDEX urls_by_copy ON urls (site_id, copy) WHERE copy IS NOT NULL;
  CREATE INDEX urls_by_document ON urls (site_id, document_id) WHERE document_id <> id;
  CREATE INDEX urls_by_canonical ON urls (site_id, canonical) WHERE canonical IS NOT NULL;

  CREATE TABLE notifications (
    site_id INTEGER NOT NULL,
    url TEXT NOT NULL,
    version INTEGER NOT NULL,
    tries INTEGER NOT NULL,
    queued_at INTEGER NOT NULL,
    due_at INTEGER NOT NULL,
    PRIMARY KEY (site_id, url)
  );
  CREATE INDEX notifications_due ON notifications (site_id, due_at);

  CREATE TABLE bodies (
    site_id INTEGER NOT NULL,
    id INTEGER NOT NULL,
    staged INTEGER NOT NULL,
    headers TEXT NOT NULL,
    blocks BLOB NOT NULL,
    body BLOB NOT NULL,
    UNIQUE (site_id, id, staged)
  );

  CREATE TABLE link_texts (
    site_id INTEGER NOT NULL,
    id INTEGER NOT NULL,
    texts BLOB NOT NULL,
    UNIQUE (site_id, id)
  );

  CREATE VIRTUAL TABLE link_targets USING fts5 (
    targets, content = '', contentless_delete = 1, detail = none, tokenize = 'ascii'
  );

  CREATE TABLE changes (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    site_id INTEGER NOT NULL,
    id INTEGER NOT NULL,
    url TEXT NOT NULL,
    kind TEXT NOT NULL,
    reason TEXT NOT NULL,
    at INTEGER NOT NULL
  );
  CREATE INDEX changes_by_url ON changes (site_id, id);

  CREATE TABLE marks (name TEXT PRIMARY KEY, value INTEGER NOT NULL);

  CREATE TABLE runs (
    site_id INTEGER NOT NULL,
    token INTEGER NOT NULL,
    mode TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    report TEXT,
    PRIMARY KEY (site_id, token)
  );

  CREATE TABLE errors (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    site_id INTEGER NOT NULL,
    url TEXT,
    message TEXT NOT NULL,
    at INTEGER NOT NULL
  );
  CREATE INDEX errors_by_site ON errors (site_id, sequence);

  CREATE TABLE keys (
    use TEXT NOT NULL,
    site_id INTEGER NOT NULL,
    secret TEXT NOT NULL,
    PRIMARY KEY (use, site_id)
  );

  ${DOCUMENTS_SCHEMA}
  ${ANALYTICS_SCHEMA}
  ${EDITS_SCHEMA}
  ${REPORTS_SCHEMA}
  `,
];

export function newerFormat(store: string, found: number, known: number): Error {
  return new Error(
    `${store} was written by a newer Freshdex (format ${found}; this one reads up to ${known}). Upgrade Freshdex.`,
  );
}
