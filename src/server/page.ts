// The `html` tag escapes every value put into it, so crawled text and queries stay text. Only the style sheet is raw.
import { html, raw } from "hono/html";
import type { Hit, SearchResult } from "../search/types.js";
import type { SiteSummary } from "./backend.js";
import { STYLE } from "./style.js";

export const HITS_PER_PAGE = 10;

/** What the page's URL holds, and its form and links carry on. */
export interface PageAddress {
  query: string;
  siteNames: string[];
  key: string | undefined;
}

type Html = ReturnType<typeof html>;

function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

function carriedFields({ siteNames, key }: PageAddress): [string, string][] {
  const fields = siteNames.map((name): [string, string] => ["site", name]);
  return key ? [...fields, ["key", key]] : fields;
}

/** Relative, like the form's target, so that the page works under a proxy's path prefix. */
function linkTo(address: PageAddress, page: number): string {
  return `?${new URLSearchParams([["q", address.query], ...carriedFields(address), ["page", String(page)]])}`;
}

function highlighted({ snippet, highlights }: Hit): Html {
  let shown = 0;
  const parts = highlights.map(([start, end]) => {
    const before = snippet.slice(shown, start);
    shown = end;
    return html`${before}<mark>${snippet.slice(start, end)}</mark>`;
  });
  return html`${parts}${snippet.slice(shown)}`;
}

function sectionLink({ url, title, section }: Hit): Html | undefined {
  if (!section?.anchor || section.heading === title) return undefined;
  const target = `${url}#${encodeURIComponent(section.anchor.toWellFormed())}`;
  return html`<p dir="auto"><a href="${target}">› ${section.heading}</a></p>`;
}

function hitItem(hit: Hit): Html {
  return html`<li>
<h2 dir="auto"><a href="${hit.url}">${hit.title || hit.url}</a></h2>
<cite>${hit.url}</cite>
${sectionLink(hit)}
<p dir="auto">${highlighted(hit)}</p>
</li>`;
}

function results(address: PageAddress, { total, hits }: SearchResult, page: number): Html {
  if (total === 0) return html`<p>No page matches “<bdi>${address.query}</bdi>”. Try fewer or other words.</p>`;
  if (hits.length === 0)
    return html`<p>The results end before this page. <a href="${linkTo(address, 1)}">Go to the first.</a></p>`;
  const lastPage = Math.ceil(total / HITS_PER_PAGE);
  const paging = html`<nav aria-label="Result pages">
${page > 1 && html`<a rel="prev" href="${linkTo(address, page - 1)}">← Previous</a>`}
<span class="status">Page ${page} of ${lastPage.toLocaleString("en")}</span>
${page < lastPage && html`<a rel="next" href="${linkTo(address, page + 1)}">Next →</a>`}
</nav>`;
  return html`<p class="status">${count(total, "result")}</p><ol>${hits.map(hitItem)}</ol>${lastPage > 1 && paging}`;
}

function indexNotice(sites: SiteSummary[], pages: number): Html | undefined {
  if (sites.some((site) => site.crawling)) {
    return html`<p class="notice">A crawl is under way, with ${count(pages, "page")} searchable so far. Reload for more.</p>`;
  }
  if (pages > 0) return undefined;
  return html`<p class="notice">There is nothing to search yet. <code>freshdex crawl URL</code> adds a site, and
<code>freshdex status</code> says how its last crawl went. A private site needs <code>?key=KEY</code> in this page's address.</p>`;
}

function layout(address: PageAddress, content: Html): Html {
  const { query } = address;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex, nofollow">
<title>${query && `${query} – `}Search</title>
<link rel="icon" href="data:,">
<style>${raw(STYLE)}</style>
</head>
<body>
<main>
<h1>Search</h1>
<form role="search">
<input type="search" name="q" value="${query}" aria-label="Words to search for" dir="auto" ${!query && "autofocus"}>
${carriedFields(address).map(([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`)}
<button>Search</button>
</form>
${content}
</main>
</body>
</html>`;
}

/** `result` is undefined until something is searched for. */
export function searchPage(
  address: PageAddress,
  sites: SiteSummary[],
  result: SearchResult | undefined,
  page: number,
): Html {
  const pages = sites.reduce((sum, site) => sum + site.pages, 0);
  const body = result
    ? results(address, result, page)
    : html`<p class="status">${count(pages, "page")} from ${sites.map((site) => site.name).join(", ")}</p>`;
  return layout(address, html`${indexNotice(sites, pages)}${(pages > 0 || Boolean(result?.total)) && body}`);
}

export function errorPage(address: PageAddress, message: string): Html {
  return layout(address, html`<p class="notice" role="alert">${message}</p>`);
}
