// The text of a listing's pages and sitemaps.

export interface Entry {
  /** Absolute and percent-encoded. */
  href: string;
  title: string;
  modifiedMs: number;
}

const SITEMAP = { entries: 50_000, bytes: 50 * 1024 * 1024 - 1024, urlChars: 2047 };
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

const escaped = (text: string) => text.replace(/[&<>"']/g, (character) => ENTITIES[character] ?? character);
const isOn = (base: URL, href: string) => href.startsWith(`${base.origin}/`);

function link(base: URL, href: string, text: string): string {
  // A path keeps working under another host name, but one that starts with two slashes would name a host.
  const short = isOn(base, href) && href[base.origin.length + 1] !== "/" ? href.slice(base.origin.length) : href;
  return `<li><a href="${escaped(short)}">${escaped(text)}</a></li>\n`;
}

/** Page `number`, from 1, or undefined past the last. The first links to all others, so no record lies deep. */
export function listingPage(base: URL, title: string, entries: Entry[], pageSize: number, number: number) {
  const pages = Math.max(1, Math.ceil(entries.length / pageSize));
  if (number > pages) return undefined;
  const links = entries.slice((number - 1) * pageSize, number * pageSize).map((one) => link(base, one.href, one.title));
  for (let other = 2; number === 1 && other <= pages; other++) {
    links.push(link(base, `${base.href}?page=${other}`, `Page ${other}`));
  }
  return `<!doctype html>
<meta charset="utf-8">
<meta name="robots" content="noindex, follow">
<title>${escaped(title)}</title>
<h1>${escaped(title)}</h1>
<ul>
${links.join("")}</ul>
`;
}

function xml(root: string, lines: string[]): string {
  return `<?xml version="1.0" encoding="UTF-8"?>
<${root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
${lines.join("")}</${root}>
`;
}

/** The entries that a sitemap may hold, cut into files within the protocol's limits. All of it is ASCII. */
export function sitemapParts(base: URL, entries: Entry[]): string[][] {
  let part: string[] = [];
  const parts = [part];
  let bytes = 0;
  for (const { href, modifiedMs } of entries) {
    if (!isOn(base, href) || href.length > SITEMAP.urlChars) continue;
    const lastmod = Number.isNaN(modifiedMs) ? "" : `<lastmod>${new Date(modifiedMs).toISOString()}</lastmod>`;
    const line = `<url><loc>${escaped(href)}</loc>${lastmod}</url>\n`;
    if (part.length === SITEMAP.entries || bytes + line.length > SITEMAP.bytes) {
      part = [];
      parts.push(part);
      bytes = 0;
    }
    part.push(line);
    bytes += line.length;
  }
  return parts;
}

/** Part `number`, from 1, or undefined past the last. With no number: the only part, or an index of them. */
export function sitemap(base: URL, parts: string[][], number: number | undefined): string | undefined {
  if (number === undefined && parts.length > 1) {
    const address = (index: number) => escaped(`${base.href}sitemap.xml?page=${index + 1}`);
    const lines = parts.map((_, index) => `<sitemap><loc>${address(index)}</loc></sitemap>\n`);
    return xml("sitemapindex", lines);
  }
  const part = parts[(number ?? 1) - 1];
  return part && xml("urlset", part);
}
