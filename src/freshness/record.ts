/** What the site last said of a URL. */
export type Verdict =
  | "page"
  | "redirect"
  /** 404. */
  | "missing"
  /** 401, 403 or a sign-in page. */
  | "refused"
  /** 410 or 451. */
  | "withdrawn"
  | "noindex"
  /** By robots.txt. */
  | "disallowed"
  /** A 200 that holds nothing we can read. */
  | "unreadable"
  /** A sitemap or feed, whose links are its entries. */
  | "sitemap"
  | "sitemap-index";

/** Why the guard holds a page. Gone pages are hidden from search; the others are still served. */
export type Hold = "gone" | "unlinked" | "replaced";

/** Who names the URL: a plug-in, as one more start URL or as a document of its own, or a notification. */
export type Supplier = "start" | "source" | "notified";

export interface Validators {
  etag: string | null;
  lastModified: string | null;
  /** The If-Modified-Since to send, where that is not `lastModified`. */
  modifiedSince: string | null;
}

/** What the end of a run needs to know of a page without reading it again. */
export interface Traits {
  /** "typical": an HTML page with text of its own. "shell": scripts and no text. */
  form: "typical" | "shell" | "other" | null;
  titleHash: number | null;
  /** Of its longest paragraph, which the versions of one page share. */
  leadHash: number | null;
  /** Equal for pages that differ only in numbers and dates. */
  gist: number | null;
  /** Stands for the repeated blocks that were cut from it. Null unless it is HTML. */
  trimmed: number | null;
}

/**
 * All that is known of one URL, text aside. It has two halves: what the site last said, and the copy that we keep.
 * They differ while a change or removal waits for the end of the run, or is held.
 */
export interface UrlRecord extends Validators, Traits {
  id: number;
  url: string;
  /** The last decision, in words for the owner. */
  reason: string;
  /** Why the URL is not requested: scope, depth, or that nothing links to it. */
  exclusion: string | null;
  /** The last request brought no verdict. */
  failed: boolean;
  /** Links from a start URL, as of the last run that reached it. */
  depth: number | null;
  /** The URL on which a link to this one was found. */
  parent: number | null;
  supplier: Supplier | null;
  /** It needs no link: its supplier still names it, or it is a sitemap in use. */
  listed: boolean;
  checkedAt: number | null;
  /** When it was last downloaded and taken as it came. */
  verifiedAt: number | null;
  /** Counts the requests made, so that an older answer never overwrites a newer one. */
  fetchSequence: number;

  verdict: Verdict | null;
  robotsHeader: string | null;
  /** Packed ids of the URLs to follow from here. A redirect has its target as its one link. */
  links: string;
  /** How many of them, from the first, stand in the main text. */
  textLinks: number;
  /** Of those links and their text. */
  linksHash: string | null;
  /** The id of the URL that it names as its canonical. */
  canonical: number | null;
  /** When a sitemap or feed says that it last changed. */
  lastmod: number | null;
  /** That is only a day, which hides further edits on the same day. */
  lastmodIsDay: boolean;
  /** The lastmod that it had when it was last requested. */
  lastmodSeen: number | null;
  /** About how many edits it has had since then, and how many of them brought links to new pages. */
  watchedSince: number | null;
  edits: number;
  finds: number;
  /** Of the extracted content. */
  fingerprint: string | null;
  /** Stands for the extractor version and settings that gave `links` and `fingerprint`. */
  signature: string | null;
  /** Set while a new version waits beside the copy: its fingerprint, or "empty". */
  staged: string | null;

  /** The fingerprint of the copy, or null if we keep none. */
  copy: string | null;
  /** The links of the copy, while the site says something else. */
  copyLinks: string | null;
  /** The URL whose document stands for the copy: this one, or the one that it duplicates. */
  documentId: number | null;
  /** The fingerprint of this URL's document in the index, or null if it has none there. */
  indexed: string | null;
  /** When the copy last changed. */
  indexedAt: number | null;
  /** Of the copy's body, decompressed. */
  size: number | null;
  /** Of the in-links last given to the index. */
  inlinksHash: string | null;
  hold: Hold | null;
  heldSince: number | null;
  /** Was found unlinked, and kept, by a run in which pages failed. */
  spared: boolean;
}

export const NO_VALIDATORS: Validators = { etag: null, lastModified: null, modifiedSince: null };

/** The likeness of all pages without text. */
export const EMPTY = "empty";

/** A record's values in the order of `newRecord`'s fields: the form in which a whole site is loaded. */
export type UrlRow = [id: number, url: string, ...rest: UrlRecord[keyof UrlRecord][]];

export function newRecord(id: number, url: string): UrlRecord {
  return {
    id,
    url,
    reason: "it was found but has not been requested yet",
    exclusion: null,
    failed: false,
    depth: null,
    parent: null,
    supplier: null,
    listed: false,
    checkedAt: null,
    verifiedAt: null,
    fetchSequence: 0,
    etag: null,
    lastModified: null,
    modifiedSince: null,
    verdict: null,
    robotsHeader: null,
    links: "",
    textLinks: 0,
    linksHash: null,
    canonical: null,
    lastmod: null,
    lastmodIsDay: false,
    lastmodSeen: null,
    watchedSince: null,
    edits: 0,
    finds: 0,
    form: null,
    titleHash: null,
    leadHash: null,
    gist: null,
    trimmed: null,
    fingerprint: null,
    signature: null,
    staged: null,
    copy: null,
    copyLinks: null,
    documentId: null,
    indexed: null,
    indexedAt: null,
    size: null,
    inlinksHash: null,
    hold: null,
    heldSince: null,
    spared: false,
  };
}

/** Whether the URL counts as one of the site's pages: it has a copy, and is neither empty nor a duplicate. */
export function isPage(record: UrlRecord): boolean {
  return record.documentId === record.id;
}

export type UrlState =
  "indexed" | "held" | "duplicate" | "excluded" | "failed" | "pending" | "redirect" | "gone" | "sitemap" | "skipped";

const STATE_OF_VERDICT: Record<Verdict, UrlState> = {
  page: "skipped",
  unreadable: "skipped",
  sitemap: "sitemap",
  "sitemap-index": "sitemap",
  redirect: "redirect",
  missing: "gone",
  refused: "gone",
  withdrawn: "gone",
  noindex: "gone",
  disallowed: "gone",
};

export function stateOf(record: UrlRecord): UrlState {
  if (record.hold) return "held";
  if (record.indexed) return "indexed";
  if (record.documentId !== null && !isPage(record)) return "duplicate";
  if (record.exclusion) return "excluded";
  if (record.failed) return "failed";
  return record.verdict ? STATE_OF_VERDICT[record.verdict] : "pending";
}
