// Each parser with the pieces of its syntax, and the starts of input that lead deep into it.
import assert from "node:assert/strict";
import { parseRobotsHeader } from "../../dist/extract/directives.js";
import { toDocument } from "../../dist/extract/document.js";
import { extractDocument } from "../../dist/extract/documents/index.js";
import { gistOf } from "../../dist/extract/gist.js";
import { extractHtml } from "../../dist/extract/html/index.js";
import { canonicalInHeader, refreshInHeader, resolveLinks } from "../../dist/extract/links.js";
import { parseSitemap } from "../../dist/extract/sitemap.js";
import { parseLastmod } from "../../dist/extract/sitemap-date.js";
import { marksOf } from "../../dist/extract/template.js";
import { retryAfterMs } from "../../dist/fetch/headers.js";
import { parseRobots } from "../../dist/fetch/robots-rules.js";
import { dateIn, repeatingPath } from "../../dist/freshness/traps.js";
import { LIMITS } from "../../dist/limits.js";
import { parseHttpDate } from "../../dist/origin/http-date.js";
import { evaluate } from "../../dist/origin/preconditions.js";
import { indexEntry } from "../../dist/search/entry.js";
import { dateRange, parseFilters } from "../../dist/search/filters.js";
import { parseQuery } from "../../dist/search/query.js";
import { normalizePattern, patternFinder } from "../../dist/site/pattern.js";
import { normalizeUrl, parseTypedUrl } from "../../dist/site/url.js";

const ORIGIN = "https://example.com";
export const PAGE = `${ORIGIN}/a/2`;

/** What a crawl goes on to do with a page that it has read. */
function digest({ content, links }) {
  gistOf(PAGE, content);
  marksOf(content);
  resolveLinks(links, PAGE, PAGE, { origins: [ORIGIN], ignoreParameters: ["a"] });
  indexEntry(toDocument(PAGE, content));
}

export const readDocument = async (bytes, contentType) =>
  digest(await extractDocument(bytes, { url: PAGE, contentType }));

const isTime = (ms) => assert.ok(ms === undefined || ms === null || Number.isFinite(ms), `${ms}`);
const DATES = "Sun, |Sunday, |06| |Nov|-|1994|94|08:49:37|GMT|T|+01:00|31|99";

export const PARSERS = {
  "a query": {
    pieces: 'tea| |"|-|OR|“|a.b|::|C++|(|*|A',
    read: (text) => parseQuery(text.slice(0, LIMITS.queryChars)),
  },
  "a filter": { pieces: "type|:| |-|a", starts: ["a", "a:"], read: (text) => parseFilters([text]) },
  "a date filter": { pieces: "2024|-06|-31|..| |0000", read: dateRange },
  "robots.txt": {
    pieces: "User-agent: *\n|Disallow: |Allow: |Crawl-delay: |Sitemap: |/|*|$|%2f|\n|#|a| |*a",
    starts: ["User-agent: *\nDisallow: /"],
    read: (text) => parseRobots(Buffer.from(text)).disallows(`${PAGE}${"a".repeat(200)}`),
  },
  "X-Robots-Tag": { pieces: "noindex|none|freshdex|:|,| |\n|max-snippet|a", read: parseRobotsHeader },
  "a Link header": { pieces: '<|>|/a|;|rel|=|"|canonical| |,|rel=', starts: ["<a>;rel="], read: canonicalInHeader },
  "a Refresh header": { pieces: "0|;|url|=|'| |/a", starts: ["0;", "0;url="], read: refreshInHeader },
  "a date": {
    pieces: DATES,
    read: (text) =>
      [parseHttpDate(text), parseLastmod(text).lastmod, retryAfterMs({ "retry-after": text }, 0)].map(isTime),
  },
  "a precondition": {
    pieces: `"a"|W/|"|,|*|-gzip|${DATES}`,
    read(text) {
      for (const name of ["if-match", "if-none-match", "if-modified-since", "if-unmodified-since"]) {
        const request = { method: "GET", header: (asked) => (asked === name ? text : undefined) };
        assert.ok([304, 412, undefined].includes(evaluate(request, { etag: '"a"', modifiedMs: 0 }, 0)));
      }
    },
  },
  "a link": {
    pieces: "http://|/|..|a|?|&|=|%2e|%41|%|sid=|;jsessionid=|2024|-|1|@|/a",
    starts: ["?sid=", "/2024-"],
    read(text) {
      const url = normalizeUrl(text, PAGE);
      if (url === null || url.length > LIMITS.urlChars) return;
      assert.match(url, /^https?:\/\/[^/]+\/[^#\s]*$/);
      dateIn(url);
      repeatingPath(url);
    },
  },
  "a typed URL": { pieces: "https://|a|.|:|/|1|[|]|@| |?", starts: ["1"], read: (text) => parseTypedUrl(text, "url") },
  "a pattern": {
    pieces: "/|*|a|?|%2a|https://|*a",
    starts: ["/"],
    read: (text) => patternFinder([normalizePattern(text) ?? "/"])("/a/aaa?a"),
  },
  "a sitemap": {
    pieces:
      "<urlset>|</urlset>|<url>|</url>|<loc>|</loc>|<lastmod>|<![CDATA[|]]>|<!--|&amp;|&#|https://example.com/|\n|<|a",
    starts: ["<urlset><url><loc>", "<urlset><url "],
    read: (text) => parseSitemap(Buffer.from(text), PAGE),
  },
  HTML: {
    pieces:
      '<p>|</p>|<a href="/x">|<h1>|<h2 id=a>|<table>|<td>|<main>|<nav>|</div>|<!--|<svg>|<title>|</title>|<base href="|<script type="application/ld+json">|</script>|{"@type":|&#x|<|"|a|A|1|a.|\u2003| - ',
    starts: ["<p>not found</p><title>", "<h1>", '<p class="', '<meta http-equiv=refresh content="0'],
    read: (text) => digest(extractHtml(Buffer.from(text), { url: PAGE })),
  },
  Markdown: {
    pieces: "# |*|_|[|](|)|`|>|- |\n|---\n|<|a| |![",
    read: (text) => readDocument(Buffer.from(text), "text/markdown"),
  },
  "plain text": { pieces: "a|\n|=| |-|.", read: (text) => readDocument(Buffer.from(text), "text/plain") },
};
