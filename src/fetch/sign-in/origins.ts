import { originOf } from "../../site/url.js";
import { classifyAddress, isSameSite } from "../address.js";
import { redirectTarget } from "../redirect.js";
import type { Answer, Failure } from "../types.js";

/** The origins that the credentials belong to: those of the start URLs, and their https and www forms if they move there. */
export class OwnOrigins {
  readonly #origins: Set<string>;
  /** The start URLs and their redirects. No other page can move the credentials. */
  readonly #entrance: Set<string>;
  readonly #staysPlain = new Set<string>();

  /** `homes` has the origin that each start URL led to in earlier runs. */
  constructor(startUrls: readonly string[], homes: Record<string, { origin: string }>) {
    this.#entrance = new Set(startUrls);
    this.#origins = new Set(startUrls.map(originOf));
    for (const url of startUrls) {
      const home = homes[url]?.origin;
      if (home && isSameSite(originOf(url), home)) this.#origins.add(home);
    }
  }

  has(url: string): boolean {
    return this.#origins.has(originOf(url));
  }

  isEntrance(url: string): boolean {
    return this.#entrance.has(url);
  }

  /** Others could read a request to this URL, and its origin may yet turn out to redirect to https. */
  mayUpgrade(url: string): boolean {
    if (!url.startsWith("http:") || this.#staysPlain.has(originOf(url))) return false;
    const host = new URL(url).hostname.replace(/^\[|\]$/g, "");
    return host !== "localhost" && classifyAddress(host) !== "loopback";
  }

  staysPlain(url: string): void {
    this.#staysPlain.add(originOf(url));
  }

  /** Learns from an answer. True if it redirects to another form of the same origin. */
  follow(url: string, result: Answer | Failure): boolean {
    const target = redirectTarget(url, result);
    if (!target || !isSameSite(originOf(url), originOf(target))) return false;
    if (this.#entrance.has(url)) {
      this.#entrance.add(target);
      this.#origins.add(originOf(target));
    }
    return originOf(url) !== originOf(target);
  }
}
