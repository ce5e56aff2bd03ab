import type { IncomingMessage, ServerResponse } from "node:http";
import { digest } from "./digest.js";
import { forFetch } from "./fetch.js";
import { type Entry, listingPage, sitemap, sitemapParts } from "./listing-documents.js";
import { forNode } from "./node.js";
import { type Lookup, wholeNumber } from "./options.js";

export interface ListedRecord {
  /** The record's page, absolute or relative to the listing. */
  url: string;
  title?: string | null;
  modified?: Date | number | null;
}

type Records = Iterable<ListedRecord> | AsyncIterable<ListedRecord>;

export interface ListingOptions {
  /** The listing's full public address, a folder. The sitemap is `sitemap.xml` in it. */
  url: string;
  title?: string;
  /** Every record, in a stable order. If it fails, even halfway, the answer is 500 and never a shorter list. */
  records: () => Records | Promise<Records>;
  /** Changes whenever a record is added, edited or deleted. While it stays the same, `records` is not called again. */
  version?: () => string | number | bigint | Promise<string | number | bigint>;
  /** Records on a page: 200,000 by default. */
  pageSize?: number;
  /** Hears of failures, and of records left out for a bad URL: `console.error` by default. */
  onError?: (error: unknown) => void;
}

/** Two forms of one handler. Route the listing's path and its `sitemap.xml` to either. */
export interface Listing {
  node(request: IncomingMessage, response: ServerResponse): Promise<void>;
  fetch(request: Request): Promise<Response>;
}

interface Document {
  body: Uint8Array;
  version: string;
  headers: Record<string, string>;
}

/** One reading of the records, with what has been made from it so far. */
interface Snapshot {
  entries: Entry[];
  parts?: string[][];
  documents: Map<string, Document>;
}

function webUrl(text: string, base?: URL): URL | undefined {
  const url = typeof text === "string" && URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  return url?.protocol === "http:" || url?.protocol === "https:" ? url : undefined;
}

function folderOf(text: string): URL {
  const url = webUrl(text);
  if (!url) throw new TypeError(`freshdex/origin: url must be like https://example.com/people/, not ${text}.`);
  return new URL(url.origin + url.pathname.replace(/\/?$/, "/"));
}

/** Publishes records as pages of links and a sitemap, so that a record which leaves the list leaves the index. */
export function listing(options: ListingOptions): Listing {
  const { title = "Listing", onError = console.error } = options;
  const base = folderOf(options.url);
  const pageSize = wholeNumber("pageSize", options.pageSize ?? 200_000, 1);
  let latest: { version: unknown; snapshot: Promise<Snapshot> } | undefined;

  async function read(): Promise<Snapshot> {
    const entries: Entry[] = [];
    for await (const record of await options.records()) {
      const href = webUrl(record.url, base)?.href;
      const modifiedMs = new Date(record.modified ?? Number.NaN).getTime();
      if (href) entries.push({ href, title: String(record.title ?? record.url), modifiedMs });
      else onError(new TypeError(`freshdex/origin: left out a record whose url is ${JSON.stringify(record.url)}.`));
    }
    return { entries, documents: new Map() };
  }

  async function current(): Promise<Snapshot> {
    const version = await options.version?.();
    if (version === undefined || version === null) return read();
    if (latest?.version !== version) latest = { version, snapshot: read() };
    try {
      return await latest.snapshot;
    } catch (error) {
      latest = undefined;
      throw error;
    }
  }

  async function documentAt(target: string): Promise<Document | undefined> {
    const [path = "", query] = target.split("?");
    const page = new URLSearchParams(query).get("page");
    if (page !== null && !/^[1-9]\d*$/.test(page)) return undefined;
    const number = page === null ? undefined : Number(page);
    const isSitemap = path.endsWith("/sitemap.xml");
    const snapshot = await current();
    const key = `${isSitemap} ${number}`;
    if (snapshot.documents.has(key)) return snapshot.documents.get(key);

    if (isSitemap) snapshot.parts ??= sitemapParts(base, snapshot.entries);
    const text = isSitemap
      ? sitemap(base, snapshot.parts ?? [], number)
      : listingPage(base, title, snapshot.entries, pageSize, number ?? 1);
    if (text === undefined) return undefined;
    const body = new TextEncoder().encode(text);
    const type = `${isSitemap ? "application/xml" : "text/html"}; charset=utf-8`;
    // No Last-Modified: the newest record's date would stay as it is when another record is deleted.
    const document = { body, version: digest("", body), headers: { "content-type": type } };
    snapshot.documents.set(key, document);
    return document;
  }

  const found = new WeakMap<object, Document>();
  const conditional = {
    async lookup(request: { url?: string }): Promise<Lookup> {
      const document = await documentAt(request.url ?? "");
      if (!document) return "missing";
      found.set(request, document);
      // `records` is not told who asks, so a signed-in crawler gets the same list and the same 304.
      return { version: document.version };
    },
    signedIn: () => false,
    onError,
  };

  return {
    node: forNode(conditional, (request, response) => {
      response.writeHead(200, found.get(request)?.headers).end(found.get(request)?.body);
    }),
    fetch: forFetch(conditional, (request: Request) => new Response(found.get(request)?.body, found.get(request))),
  };
}
