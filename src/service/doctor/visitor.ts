// The doctor's requests: each one allowed by robots.txt, and each page read as a crawl would read it.

import { hash } from "node:crypto";
import { RobotsByOrigin } from "../../crawl/robots.js";
import { messageOf } from "../../errors.js";
import { parseRobotsHeader } from "../../extract/directives.js";
import { toDocument } from "../../extract/document.js";
import { isReadable, mediaTypeOf } from "../../extract/formats.js";
import { fingerprint } from "../../extract/hash.js";
import { extractHtml } from "../../extract/html/index.js";
import { resolveLinks } from "../../extract/links.js";
import { parseHttpDate } from "../../fetch/http-date.js";
import type { Answer, Failure, Fetcher, ResponseHeaders } from "../../fetch/types.js";
import type { Copy } from "../../freshness/diagnosis.js";
import { meaningOf } from "../../freshness/status.js";
import { validatorsOf } from "../../freshness/validators.js";
import type { SiteSettings } from "../../site/settings.js";
import { normalizeUrl, originOf } from "../../site/url.js";

export interface Page {
  kind: "page";
  url: string;
  headers: ResponseHeaders;
  copy: Copy;
  bytes: number;
  links: string[];
  /** By `performance.now()`. */
  fetchedAtMs: number;
}

export type Visit = Page | { kind: "redirect"; target: string } | { kind: "no-page"; reason: string };

function readPage(url: string, headers: ResponseHeaders, body: Uint8Array, ignoreParameters: string[]): Visit {
  const fetchedAtMs = performance.now();
  const dateMs = parseHttpDate(headers.date) ?? Date.now();
  const page = extractHtml(body, { contentType: headers["content-type"] });
  if (page.signIn) return { kind: "no-page", reason: "it is a sign-in page" };
  const document = toDocument(url, page.content);
  const { etag = "" } = headers;
  const { lastModified } = validatorsOf(headers);
  const content = fingerprint(document, document.text);
  const copy = { etag: etag || null, lastModified, dateMs, body: hash("sha1", body), content };
  const followed = page.nofollow || parseRobotsHeader(headers["x-robots-tag"]).nofollow ? [] : page.links;
  const base = normalizeUrl(page.base ?? url, url) ?? url;
  const links = resolveLinks(followed, url, base, { origins: [originOf(url)], ignoreParameters }).urls;
  return { kind: "page", url, headers, copy, bytes: body.length, links, fetchedAtMs };
}

export class Visitor {
  readonly #fetcher: Fetcher;
  readonly #robots: RobotsByOrigin;
  readonly #ignoreParameters: string[];

  constructor(fetcher: Fetcher, { ignoreRobots, ignoreParameters }: SiteSettings) {
    this.#ignoreParameters = ignoreParameters;
    this.#fetcher = fetcher;
    this.#robots = new RobotsByOrigin(fetcher, !ignoreRobots.includes("robots.txt"));
  }

  /** Why robots.txt keeps us from the URL, or null. */
  async forbids(url: string): Promise<string | null> {
    await this.#robots.load(originOf(url));
    return this.#robots.ruling(url)?.reason ?? null;
  }

  async visit(url: string): Promise<Visit> {
    const forbidden = await this.forbids(url);
    if (forbidden) return { kind: "no-page", reason: forbidden };
    const answer = await this.#fetcher.fetch({ url, wantsBody: (headers) => isReadable(headers["content-type"], url) });
    if (answer.kind === "failure") return { kind: "no-page", reason: answer.message };
    const meaning = meaningOf(url, answer);
    if (meaning.kind === "redirect") return meaning;
    if (meaning.kind === "not-modified") return { kind: "no-page", reason: "it answers 304 to a plain request" };
    if (meaning.kind !== "content") return { kind: "no-page", reason: meaning.reason };
    const { headers, body } = answer;
    if (!body) return { kind: "no-page", reason: `it is ${mediaTypeOf(headers["content-type"])}, not a web page` };
    try {
      return readPage(url, headers, body, this.#ignoreParameters);
    } catch (error) {
      return { kind: "no-page", reason: messageOf(error) };
    }
  }

  /** A conditional request for a page that has been visited. */
  ask({ url }: Page, headers: Record<string, string>): Promise<Answer | Failure> {
    return this.#fetcher.fetch({ url, headers });
  }
}
