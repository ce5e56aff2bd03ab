import type { UrlRecord, UrlRow } from "../freshness/record.js";
import type { Body, BodyWrite, Slot } from "./bodies.js";
import type { PackedDocument } from "./documents.js";
import type { Outlinks } from "./links.js";
import type { Change, LoggedError } from "./logs.js";
import type { Notice, NoticeOutcome } from "./notifications.js";
import type { SiteMemory, StoredSite } from "./sites.js";
import type { Statement } from "./sql.js";

/** What other pages say of a page. */
export interface Inlinks {
  id: number;
  depth: number;
  count: number;
  texts: string[];
}

/** A page made ready for the index. The store does not look inside `entry`. */
export interface Indexable {
  packed: PackedDocument;
  entry: unknown;
}

/** How an index joins the store's transactions. */
export interface IndexWriter {
  create(siteId: number): Statement[];
  drop(siteId: number): Statement[];
  put(siteId: number, items: { id: number; entry: unknown }[]): Statement[];
  remove(siteId: number, ids: number[]): Statement[];
  putInlinks(siteId: number, items: Inlinks[]): Statement[];
  compact(siteId: number): Statement[];
  /** An outside engine is told that there is more in the change log. */
  committed?(): void;
  /** Resolves once all that is committed can be searched, or with why it cannot be yet. */
  searchable?(siteId?: number): Promise<string | null>;
}

/** One transaction of a run: crawl state and index together. No id stands twice in one list. */
export interface Batch {
  urls: UrlRecord[];
  /** Only `reason` and `checkedAt` changed. */
  touched: UrlRecord[];
  forgotten: number[];
  bodies: BodyWrite[];
  outlinks: Outlinks[];
  /** Null takes the document out. */
  documents: { id: number; document: Indexable | null }[];
  inlinks: Inlinks[];
  changes: Change[];
  errors: LoggedError[];
  notices: NoticeOutcome[];
  site: { memory: SiteMemory; private: boolean } | null;
  urgent: boolean;
}

/** A site's store, as the one run that holds its lock sees it. Every write carries the lock's token. */
export interface Session {
  /** As it stood when the lock was taken. */
  readonly site: StoredSite;
  /** Aborted when the run must stop because of its lock. */
  readonly signal: AbortSignal;
  allUrls(): AsyncIterable<UrlRow[]>;
  urlsById(ids: number[]): Promise<UrlRecord[]>;
  urlsByUrl(urls: string[]): Promise<UrlRecord[]>;
  relativesOf(records: readonly UrlRecord[]): Promise<UrlRecord[]>;
  highestUrlId(): Promise<number>;
  dueNotices(now: number, limit: number): Promise<Notice[]>;
  body(id: number, slot: Slot): Promise<Body | null>;
  blocks(id: number, slot: Slot): Promise<Int32Array>;
  linkTexts(ids: number[]): Promise<Map<number, string[]>>;
  /** Takes what it needs from the batch before it returns, so the records may change at once. */
  commit(batch: Batch): Promise<void>;
  /** Compacts the index if it has changed enough, and gives back freed space. */
  tidy(removed: number): Promise<void>;
  /** Logs the run's end and releases the lock, also when it throws. */
  end(report: object, errors: LoggedError[], now: number): Promise<void>;
}
