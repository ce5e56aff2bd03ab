import { isLinked, type Line, type Outline, type Region } from "./outline.js";
import { ARTICLE, POST } from "./roles.js";
import { chars, proseChars, type Range, type Selection } from "./selection.js";

/** Classes of `<body>`, from WordPress, Ghost, Drupal, Joomla and MediaWiki. */
const LISTING_CLASS =
  /(?:^| )(?:archive|blog|search-results|(?:tag|author|home)-template|path-taxonomy|page-taxonomy|layout-blog|view-featured|ns-14)(?: |$)/;
const SINGLE_CLASS = /(?:^| )(?:single|singular|single-post|post-template)(?: |$)/;
const SHOP_CLASS = /(?:^| )(?:woocommerce(?:-page)?|post-type-archive-product|tax-product_\w+)(?: |$)/;

const PAGED = String.raw`(?:/page/\d+)?/?(?:index\.html?)?(?:\?(?:page|paged|start)=\d+)?$`;
/** Only a blog files its pages so. */
const ARCHIVE_URL = new RegExp(
  String.raw`(?:/(?:tags?|authors?)/[^/?]+|/(?:19|20)\d\d(?:/\d\d){0,2})${PAGED}|[?&](?:tag|author|m)=[^&]+(?:&paged=\d+)?$`,
);
/** So may a shop or a manual, whose entries have no dates. */
const SECTION_URL = new RegExp(
  String.raw`(?:/(?:category|categories|topics?)/[^?]+|/(?:blog|news|posts|articles|archives?)|/page/\d+)${PAGED}|[?&](?:cat|paged)=\d`,
);
const FRONT_URL = new RegExp(`^${PAGED}`);

const DATE = /\b(?:19|20)\d\d(?:[-/.年] ?\d)|(?:\d[-/.]|\d,|\d\.? \p{L}{3,10}\.?,?|\d de \p{L}+ de) ?(?:19|20)\d\d\b/u;
const PRICE = /\p{Sc} ?\d|\d ?(?:\p{Sc}|(?:kr|zł|USD|EUR|GBP|CHF|SEK)(?!\p{L}))/u;
/** A date or price stands in a line of its own, or in a byline. */
const LABEL_CHARS = 120;
/** With more running text than this, and more than in the entries, they are an article's "read next". */
const INTRODUCTION_CHARS = 1000;

interface Entry extends Range {
  /** The roles of the element that holds it, or 0 when only its heading marks it. */
  roles: number;
}

/**
 * The posts that a tag, date, author or category listing repeats, or none when the page is no such listing. The URL
 * or the classes of `<body>` must say so, and the content must bear it out.
 */
export function findListedPosts(outline: Outline, selection: Selection, classes: string, url: URL | null): Range[] {
  if (SINGLE_CLASS.test(classes) || SHOP_CLASS.test(classes)) return [];
  const path = url ? url.pathname + url.search : "?";
  const [byClass, isArchive, isSection] = [LISTING_CLASS.test(classes), ARCHIVE_URL.test(path), SECTION_URL.test(path)];
  if (!byClass && !isArchive && !isSection && !FRONT_URL.test(path)) return [];

  const size = selection.measure(chars);
  const prose = selection.measure(proseChars);
  const entries = findEntries(outline, selection, url, byClass).filter((entry) => size(entry) > 0);
  const total = (measure: (range: Range) => number) => entries.reduce((sum, entry) => sum + measure(entry), 0);
  const ownProse = prose(selection.all) - total(prose);
  if (ownProse > INTRODUCTION_CHARS && ownProse > total(size)) return [];

  const most = (test: (entry: Entry) => unknown) => entries.filter(test).length > entries.length / 2;
  const labelled = (label: RegExp) => (entry: Entry) =>
    outline.lines
      .slice(entry.first, entry.end)
      .some((line) => line.level === 0 && chars(line) <= LABEL_CHARS && label.test(textOf(outline, line)));
  if (byClass && most((entry) => entry.roles & POST)) return entries;
  if (most(labelled(PRICE)) || hasOwnArticle(outline, entries, prose)) return [];
  if (isArchive) return entries;
  if (!most((entry) => entry.roles & POST) && !most(labelled(DATE))) return [];
  if (isSection || (byClass && most((entry) => entry.roles))) return entries;
  // A home page with a box of news has more to say than a blog's has.
  const isBlogFront = FRONT_URL.test(path) && entries.length > 1 && total(size) > 0.7 * size(selection.all);
  return isBlogFront ? entries : [];
}

function textOf({ text }: Outline, line: Line): string {
  return text.slice(line.start, line.end);
}

/** Elements that hold one post, or where there are none, the stretches from one linked heading to the next. */
function findEntries(outline: Outline, selection: Selection, url: URL | null, trustsClasses: boolean): Entry[] {
  const teasers = headingsLeadingAway(outline, url);
  const firstHeading = (range: Range) => outline.lines.slice(range.first, range.end).find((line) => line.level > 0);
  const isPost = (region: Region) => {
    const heading = firstHeading(region);
    return heading && heading.level === 1 && !isLinked(heading)
      ? false
      : (trustsClasses && region.roles & POST) || (heading && teasers.has(heading));
  };
  const marked = innermostArticles(outline).filter(isPost);
  if (marked.length > 0) return marked;
  const starts = outline.lines.flatMap((line, index) => (selection.kept[index] && teasers.has(line) ? [index] : []));
  return starts.map((first, index) => ({ first, end: starts[index + 1] ?? selection.all.end, roles: 0 }));
}

function innermostArticles({ regions }: Outline): Region[] {
  return regions.filter(({ roles, holds }) => roles & (ARTICLE | POST) && !(holds & (ARTICLE | POST)));
}

/** An `<article>` with the page's title and running text, apart from the entries, is what the page is about. */
function hasOwnArticle(outline: Outline, entries: Entry[], prose: (range: Range) => number): boolean {
  const title = outline.lines.findIndex((line) => line.level === 1 && !isLinked(line));
  return innermostArticles(outline).some(
    (region) =>
      region.first <= title &&
      title < region.end &&
      prose(region) > 0 &&
      !entries.some(({ first }) => region.first <= first && first < region.end),
  );
}

/** Headings that link to another page of the site. Lines and links are both in document order. */
function headingsLeadingAway({ lines, links }: Outline, url: URL | null): Set<Line> {
  const headings = new Set<Line>();
  let next = 0;
  for (const line of lines) {
    if (line.level === 0 || !isLinked(line)) continue;
    while ((links[next]?.end ?? line.end) <= line.start) next++;
    const link = links[next];
    const target = link && link.start < line.end && url && URL.parse(link.href, url.href);
    if (!target || target.origin !== url.origin) continue;
    if (target.pathname !== url.pathname || target.search !== url.search) headings.add(line);
  }
  return headings;
}
