// All the work on one page's bytes. It runs in a worker thread, and hands back only what the run lacks.
import { brotliDecompressSync } from "node:zlib";
import { compress } from "../extract/compress.js";
import { parseRobotsHeader } from "../extract/directives.js";
import { toDocument } from "../extract/document.js";
import { blockHashes, digest, fingerprint } from "../extract/hash.js";
import { extractHtml } from "../extract/html/index.js";
import { resolveLinks } from "../extract/links.js";
import type { ResponseHeaders } from "../fetch/types.js";
import { indexEntry } from "../search/entry.js";
import { normalizeUrl } from "../site/url.js";
import { packDocument } from "../store/documents.js";
import type { Indexable } from "../store/session.js";

export interface ReadJob {
  url: string;
  headers: ResponseHeaders;
  bytes: Uint8Array;
  /** The bytes come from the page cache. */
  compressed: boolean;
  origins: string[];
  /** Only the page's links are wanted. */
  followOnly: boolean;
  knownLinksHash: string | null;
  /** The fingerprint that the index already has for this URL. */
  indexed: string | null;
}

export interface PageLinks {
  hash: string;
  urls: string[];
  textLinks: number;
  texts: Uint8Array | null;
}

export interface PageContent {
  fingerprint: string;
  hasText: boolean;
  blocks: Uint32Array;
  /** Null when the bytes came from the page cache. */
  compressed: Uint8Array | null;
  /** Null when the index has it already, or there is nothing to index. */
  indexable: Indexable | null;
}

export type Reading =
  | { kind: "sign-in" }
  | {
      kind: "read";
      /** Null when they are the known ones. */
      links: PageLinks | null;
      /** Null when the page is not to be indexed. */
      content: PageContent | null;
    };

export function readPage(job: ReadJob): Reading {
  const { url, headers } = job;
  const bytes = job.compressed ? brotliDecompressSync(job.bytes) : job.bytes;
  const page = extractHtml(bytes, { contentType: headers["content-type"] });
  if (page.signIn) return { kind: "sign-in" };
  const directives = parseRobotsHeader(headers["x-robots-tag"]);
  const noindex = page.noindex || directives.noindex || job.followOnly;

  const base = (page.base !== undefined && normalizeUrl(page.base, url)) || url;
  const resolved = resolveLinks(page.nofollow || directives.nofollow ? [] : page.links, url, base, job.origins);
  const texts = noindex ? [] : resolved.texts;
  const wording = texts.join("\n");
  const hash = digest(`${resolved.urls.join(" ")}\n${wording}`);
  const links =
    hash === job.knownLinksHash
      ? null
      : { hash, urls: resolved.urls, textLinks: texts.length, texts: wording ? compress(Buffer.from(wording)) : null };
  if (noindex) return { kind: "read", links, content: null };

  const document = toDocument(url, page.content);
  const print = fingerprint(document, document.text);
  const wanted = print !== job.indexed && Boolean(document.text || document.title);
  const content: PageContent = {
    fingerprint: print,
    hasText: document.text !== "",
    blocks: blockHashes(page.content.blocks),
    compressed: job.compressed ? null : compress(bytes),
    indexable: wanted ? { packed: packDocument(document), entry: indexEntry(document) } : null,
  };
  return { kind: "read", links, content };
}
