import { normalizeUrl, originOf, withoutParameters } from "../site/url.js";
import type { Link } from "./types.js";

export interface ResolvedLinks {
  /** Each once. Those in the main text come first. */
  urls: string[];
  /** For each of those in the main text, its first few wordings, joined by tabs. */
  texts: string[];
}

const WORDINGS_PER_TARGET = 3;
const WORDING_CHARS = 120;
const CACHED_LINKS = 8_000;

/** Neighbouring pages share most of their links, and parsing a URL costs far more than looking it up. */
const cache = new Map<string, Map<string, string | null>>();
let cached = 0;

function resolver(base: string): (href: string) => string | null {
  if (cached > CACHED_LINKS) {
    cache.clear();
    cached = 0;
  }
  const folder = new URL(".", base).href;
  const known = cache.get(folder) ?? new Map<string, string | null>();
  cache.set(folder, known);
  return (href) => {
    let url = known.get(href);
    if (url === undefined) {
      // An empty link, or a query alone, depends on the base's file name as well as its folder.
      if (/^\s*(?:\?|$)/.test(href)) return normalizeUrl(href, base);
      url = normalizeUrl(href, base);
      // A slice would keep the whole page that it was cut from in memory.
      known.set(Buffer.from(href).toString(), url);
      cached++;
    }
    return url;
  };
}

/** The links of the page at `pageUrl` that stay on the site's origins. */
export function resolveLinks(
  links: readonly Link[],
  pageUrl: string,
  base: string,
  { origins, ignoreParameters }: { origins: string[]; ignoreParameters: string[] },
): ResolvedLinks {
  const resolve = resolver(base);
  const inText = new Map<string, string[]>();
  const elsewhere = new Set<string>();
  for (const { href, text } of links) {
    const fragment = href.indexOf("#");
    if (fragment === 0 && base === pageUrl) continue;
    const url = withoutParameters(resolve(fragment < 0 ? href : href.slice(0, fragment)), ignoreParameters);
    if (!url || url === pageUrl) continue;
    if (!text) elsewhere.add(url);
    else {
      const wordings = inText.get(url);
      const wording = text.slice(0, WORDING_CHARS);
      if (!wordings) inText.set(url, [wording]);
      else if (wordings.length < WORDINGS_PER_TARGET && !wordings.includes(wording)) wordings.push(wording);
    }
  }
  const onSite = (url: string): boolean => origins.includes(originOf(url));
  const first = [...inText.keys()].filter(onSite);
  return {
    urls: [...first, ...[...elsewhere].filter((url) => !inText.has(url) && onSite(url))],
    texts: first.map((url) => inText.get(url)?.join("\t") ?? ""),
  };
}

/** RFC 8288: `<URL>; rel="canonical"`, among other links. */
export function canonicalInHeader(link: string | undefined): string | undefined {
  return [...(link ?? "").matchAll(/<([^<>]*)>([^<]*)/g)].find(([, , rest]) =>
    /rel\s*=\s*(?!\s)"?[\w ]*\bcanonical\b/i.test(rest ?? ""),
  )?.[1];
}

/** Where a `Refresh` header leads at once. */
export function refreshInHeader(refresh: string | undefined): string | undefined {
  return /^0\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)/i.exec(refresh ?? "")?.[1];
}
