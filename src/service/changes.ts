import { UsageError } from "../errors.js";
import { readDocuments, type StoredDocument } from "../store/documents.js";
import { changesAfter, latestChange, trimmedChange } from "../store/logs.js";
import type { Sql } from "../store/sql.js";
import type { KnownSite } from "./directory.js";
import { type ExportedPage, toExported } from "./export.js";

/** An addition or update carries the page as it is now. */
export type FeedChange = { cursor: string; at: string; site: string | null; url: string } & (
  | ({ change: "added" | "updated" } & Omit<ExportedPage, "site">)
  | { change: "removed" }
);

export interface ChangePage {
  changes: FeedChange[];
  /** Where to go on from. */
  cursor: string;
  more: boolean;
}

export interface ChangeOptions {
  /** A cursor from an earlier answer, or `now`. By default, the first change ever. */
  since?: string;
  limit?: number;
}

/** The log no longer reaches back that far. */
export class CursorTooOld extends UsageError {}

const MOST_CHANGES = 1_000;

async function positionOf(sql: Sql, since: string): Promise<number> {
  const latest = await latestChange(sql);
  const position = since === "now" ? latest : /^\d{1,15}$/.test(since) ? Number(since) : Infinity;
  if (position > latest)
    throw new UsageError(
      `since: ${JSON.stringify(since)} is no cursor of this index. Give one from an earlier answer, or "now".`,
    );
  if (position >= (await trimmedChange(sql))) return position;
  throw new CursorTooOld(
    `since: the cursor is too old, and the log no longer has all that followed it. Take the cursor of "since now", export every page, and go on from that cursor.`,
  );
}

/** `everything` includes the removals of sites that have been deleted. */
export async function readChanges(
  sql: Sql,
  sites: readonly KnownSite[],
  everything: boolean,
  { since = "0", limit = 200 }: ChangeOptions,
): Promise<ChangePage> {
  if (!Number.isInteger(limit) || limit < 1 || limit > MOST_CHANGES)
    throw new UsageError(`limit: give a whole number from 1 to ${MOST_CHANGES}.`);
  const position = await positionOf(sql, since);
  const latest = await latestChange(sql);
  const names = new Map(sites.flatMap(({ name, stored }) => (stored ? [[stored.id, name] as const] : [])));
  const logged = await changesAfter(sql, position, everything ? null : [...names.keys()], limit);

  const documents = new Map<string, StoredDocument>();
  for (const siteId of new Set(logged.map((entry) => entry.siteId))) {
    const ids = logged.filter((entry) => entry.siteId === siteId && entry.kind !== "removed").map(({ id }) => id);
    for (const document of await readDocuments(sql, siteId, ids)) documents.set(`${siteId} ${document.id}`, document);
  }
  const changes = logged.flatMap(({ sequence, siteId, id, url, kind, at }): FeedChange[] => {
    const head = { cursor: String(sequence), at: new Date(at).toISOString(), site: names.get(siteId) ?? null, url };
    if (kind === "removed") return [{ change: kind, ...head }];
    // A page that has since been removed has no text left to give. Its removal follows.
    const document = documents.get(`${siteId} ${id}`);
    return document ? [{ change: kind, ...toExported(document, ""), ...head }] : [];
  });
  const more = logged.length === limit;
  return { changes, cursor: String(Math.max(more ? 0 : latest, logged.at(-1)?.sequence ?? position)), more };
}
