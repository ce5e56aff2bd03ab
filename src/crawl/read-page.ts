// All the work on one page's bytes. It runs in a worker thread, and hands back only what the run lacks.

import { brotliDecompressSync } from "node:zlib";
import { compress } from "../extract/compress.js";
import { parseRobotsHeader } from "../extract/directives.js";
import { toDocument } from "../extract/document.js";
import { SUPPLIED_TYPE } from "../extract/formats.js";
import { blockHashes, digest, fingerprint } from "../extract/hash.js";
import { extractHtml } from "../extract/html/index.js";
import { resolveLinks } from "../extract/links.js";
import type { Extraction } from "../extract/types.js";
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
  /** Set when plug-ins have had their say. The bytes are then only to be kept. */
  extraction?: Extraction | undefined;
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
  /** Why it is no search result, if it is none. */
  whyNot: string | null;
  /** Of the body, decompressed. */
  size: number;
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

function bytesOf(job: ReadJob): Uint8Array {
  return job.compressed ? brotliDecompressSync(job.bytes) : job.bytes;
}

export function extractPage(job: ReadJob, bytes = bytesOf(job)): Extraction {
  const contentType = job.headers["content-type"];
  if (contentType === SUPPLIED_TYPE) return JSON.parse(new TextDecoder().decode(bytes));
  return extractHtml(bytes, { contentType });
}

export function readPage(job: ReadJob): Reading {
  const { url, headers } = job;
  const bytes = bytesOf(job);
  const page = job.extraction ?? extractPage(job, bytes);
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
  const whyNot = page.whyNot ?? (document.text || document.title ? null : "it has no title and no text");
  const print = whyNot ? digest(whyNot) : fingerprint(document, document.text);
  const wanted = !whyNot && print !== job.indexed;
  const content: PageContent = {
    fingerprint: print,
    hasText: !whyNot && document.text !== "",
    whyNot,
    size: bytes.length,
    blocks: blockHashes(page.content.blocks),
    compressed: job.compressed ? null : compress(bytes),
    indexable: wanted ? { packed: packDocument(document), entry: indexEntry(document) } : null,
  };
  return { kind: "read", links, content };
}
