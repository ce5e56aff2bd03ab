// All the work on one page's bytes. It runs in a worker thread, and hands back only what the run lacks.
import { brotliDecompressSync } from "node:zlib";
import { compress } from "../extract/compress.js";
import { parseRobotsHeader } from "../extract/directives.js";
import { toDocument } from "../extract/document.js";
import { isHtml, SUPPLIED_TYPE } from "../extract/formats.js";
import { type Gist, gistOf } from "../extract/gist.js";
import { digest, fingerprint, shortHash } from "../extract/hash.js";
import { extractHtml } from "../extract/html/index.js";
import { canonicalInHeader, refreshInHeader, resolveLinks } from "../extract/links.js";
import { marksOf, planTrim, type TemplateEntries, trim, trimHash } from "../extract/template.js";
import type { Extraction } from "../extract/types.js";
import type { ResponseHeaders } from "../fetch/types.js";
import type { Traits } from "../freshness/record.js";
import { indexEntry } from "../search/entry.js";
import type { SiteSettings } from "../site/settings.js";
import { normalizeUrl, withoutParameters } from "../site/url.js";
import { packDocument } from "../store/documents.js";
import type { Indexable } from "../store/session.js";

/** The settings that bear on what is read from a page. */
export type ReadRules = Pick<SiteSettings, "extract" | "ignoreRobots" | "ignoreParameters"> & { origins: string[] };

/** An HTML page has lost what its site repeats, before any plug-in sees it. */
export interface Extracted extends Extraction {
  trimming?: { marks: Int32Array; hash: number; gist: Gist };
}

export interface ReadJob {
  url: string;
  headers: ResponseHeaders;
  bytes: Uint8Array;
  /** The bytes come from the page cache. */
  compressed: boolean;
  rules: ReadRules;
  template: TemplateEntries;
  /** Why only the page's links are wanted. */
  followOnly: string | null;
  knownLinksHash: string | null;
  /** The fingerprint that the index already has for this URL. */
  indexed: string | null;
  /** It goes ahead of the pages that are waiting. */
  urgent: boolean;
  /** Set when plug-ins have had their say. The bytes are then only to be kept. */
  extraction?: Extracted | undefined;
}

export interface PageLinks {
  hash: string;
  urls: string[];
  textLinks: number;
  texts: Uint8Array | null;
  /** One of `urls`. */
  canonical?: string | undefined;
}

export interface PageContent {
  fingerprint: string;
  hasText: boolean;
  /** Why it is no search result, if it is none. */
  whyNot: string | null;
  /** Of the body, decompressed. */
  size: number;
  blocks: Int32Array;
  traits: Traits;
  gist: Gist;
  /** Null when the bytes came from the page cache. */
  compressed: Uint8Array | null;
  /** Null when the index has it already, or there is nothing to index. */
  indexable: Indexable | null;
}

export type Reading =
  | { kind: "refused"; reason: string }
  | { kind: "redirect"; target: string; reason: string }
  | {
      kind: "read";
      /** Null when they are the known ones. */
      links: PageLinks | null;
      /** Null when the page is marked noindex. */
      content: PageContent | null;
      noindexHint?: string | undefined;
    };

function bytesOf(job: ReadJob): Uint8Array {
  return job.compressed ? brotliDecompressSync(job.bytes) : job.bytes;
}

export async function extractPage(job: ReadJob, bytes = bytesOf(job)): Promise<Extracted> {
  const { url, rules } = job;
  const contentType = job.headers["content-type"];
  if (contentType === SUPPLIED_TYPE) return JSON.parse(new TextDecoder().decode(bytes));
  if (isHtml(contentType, bytes)) {
    const followNofollow = rules.ignoreRobots.includes("nofollow");
    const page = extractHtml(bytes, { contentType, url, extract: rules.extract, followNofollow });
    const marks = marksOf(page.content);
    const plan = planTrim(marks, new Map(job.template));
    return {
      ...page,
      content: trim(page.content, plan),
      trimming: { marks, hash: trimHash(plan), gist: gistOf(url, page.content) },
    };
  }
  const { extractDocument } = await import("../extract/documents/index.js");
  return extractDocument(bytes, { url, contentType });
}

function linksOf(job: ReadJob, page: Extraction, base: string, noindex: boolean, nofollow: boolean): PageLinks | null {
  const { url, rules } = job;
  const resolved = resolveLinks(nofollow ? [] : page.links, url, base, rules);
  const href = page.canonical ?? canonicalInHeader(job.headers.link);
  const [canonical] = href && !noindex ? resolveLinks([{ href, text: "" }], url, base, rules).urls : [];
  const urls = !canonical || resolved.urls.includes(canonical) ? resolved.urls : [...resolved.urls, canonical];
  const texts = noindex ? [] : resolved.texts;
  const wording = texts.join("\n");
  const hash = digest(`${canonical} ${urls.join(" ")}\n${wording}`);
  if (hash === job.knownLinksHash) return null;
  return { hash, urls, canonical, textLinks: texts.length, texts: wording ? compress(Buffer.from(wording)) : null };
}

function contentOf(job: ReadJob, page: Extracted, bytes: Uint8Array): PageContent {
  const { trimming } = page;
  // One shape for all pages, or V8 compiles the analysis anew for each.
  const { title, description, language, blocks, date, image, fields, boost } = page.content;
  const document = toDocument(job.url, { title, description, language, blocks, date, image, fields, boost });
  const blank = document.text || document.title ? null : "it has no title and no text";
  const whyNot = job.followOnly ?? page.whyNot ?? blank;
  // Unlike a web page's ids, a document's anchors are not made up afresh: text that moves to another page is a change.
  const anchors = trimming ? [] : document.sections.map(({ start, anchor }) => `\n${start} ${anchor}`);
  const print = whyNot ? digest(whyNot) : fingerprint(document, document.text + anchors.join(""));
  const gist = trimming?.gist ?? gistOf(job.url, page.content);
  const typical = !whyNot && !page.listing && trimming;
  return {
    fingerprint: print,
    hasText: !whyNot && document.text !== "",
    whyNot,
    size: bytes.length,
    blocks: trimming?.marks ?? marksOf(page.content),
    gist,
    traits: {
      form: page.shell ? "shell" : typical ? "typical" : "other",
      titleHash: shortHash(page.content.title) | 0,
      leadHash:
        shortHash(blocks.reduce((lead, { text, level }) => (!level && text.length > lead.length ? text : lead), "")) |
        0,
      gist: gist.rough ?? shortHash(print) | 0,
      trimmed: trimming?.hash ?? null,
    },
    compressed: job.compressed ? null : compress(bytes),
    indexable: whyNot || print === job.indexed ? null : { packed: packDocument(document), entry: indexEntry(document) },
  };
}

export async function readPage(job: ReadJob): Promise<Reading> {
  const { url, headers, rules } = job;
  const bytes = bytesOf(job);
  const page = job.extraction ?? (await extractPage(job, bytes));
  if (page.signIn) return { kind: "refused", reason: "it is a sign-in page" };
  const base = (page.base !== undefined && normalizeUrl(page.base, url)) || url;
  const refresh = page.refresh ?? refreshInHeader(headers.refresh);
  const target = refresh && withoutParameters(normalizeUrl(refresh, base), rules.ignoreParameters);
  if (target && target !== url) return { kind: "redirect", target, reason: `it refreshes to ${target}` };

  const header = parseRobotsHeader(headers["x-robots-tag"]);
  const says = (rule: "noindex" | "nofollow"): boolean =>
    (page[rule] || header[rule]) && !rules.ignoreRobots.includes(rule);
  const links = linksOf(job, page, base, says("noindex"), says("nofollow"));
  if (says("noindex")) return { kind: "read", links, content: null, noindexHint: page.noindexHint };
  return { kind: "read", links, content: contentOf(job, page, bytes) };
}
