// One result a page. Every choice here depends on the pages alone, never on which was crawled first.

import { groupBy } from "../group-by.js";
import { withoutQuery } from "../site/url.js";
import { TextTable } from "../text-table.js";
import type { UrlRecord } from "./record.js";

type Copy = Pick<UrlRecord, "url" | "copy" | "hold" | "spared" | "titleHash" | "leadHash">;

export interface Duplicate<Page> {
  of: Page;
  because: string;
}

export interface Claims<Page> {
  /** The served page that this one names as its canonical, redirects followed. */
  canonicalOf: (page: Page) => Page | undefined;
  isHome: (page: Page) => boolean;
}

const INDEX_FILE = /\/(?:(?:index|default)\.(?:html?|php|aspx?|jsp))?$/i;
const LATER_PAGE = /[?&/](?:page|paged|pg|start|offset)[=/]0*(?:[2-9]|[1-9]\d)/i;
/** So many different pages cannot all be versions of one. */
const MANY_CLAIMANTS = 3;

function isLeaving({ hold, spared }: Copy): number {
  return Number(hold !== null || spared);
}

/** `/a`, `/a/` and `/a/index.html` share one. */
function aliasOf(url: string): string {
  const path = withoutQuery(url);
  return path.replace(INDEX_FILE, "") + url.slice(path.length);
}

/** Those of the pages naming `target` as their canonical that may be believed. */
function believable<Page extends Copy>(target: Page, claimants: Page[], isHome: boolean, sitePages: number): Page[] {
  const others = claimants.filter(({ titleHash }) => titleHash !== target.titleHash);
  const titles = new Set(others.map(({ titleHash }) => titleHash)).size;
  const contents = new Set(claimants.map(({ copy }) => copy)).size;
  if (
    isLeaving(target) ||
    (contents >= MANY_CLAIMANTS && (isHome || contents > Math.max(sitePages / 2, 2 * MANY_CLAIMANTS)))
  )
    return [];
  const unlike = claimants.filter(({ leadHash }) => leadHash !== target.leadHash);
  const folder = `${aliasOf(withoutQuery(target.url))}/`;
  const chapters = unlike.filter(({ url, titleHash }) => url.startsWith(folder) && titleHash !== target.titleHash);
  const manyUnlike = new Set(unlike.map(({ leadHash }) => leadHash)).size >= MANY_CLAIMANTS || chapters.length > 1;
  return claimants.filter((page) => {
    if (manyUnlike && page.leadHash !== target.leadHash) return false;
    // RFC 6596 §3: the target must hold the page's content, and page 1 does not hold page 2's.
    if (LATER_PAGE.test(page.url) && !LATER_PAGE.test(target.url)) return false;
    const sameTitle = page.titleHash === target.titleHash;
    if (isHome) return sameTitle && aliasOf(withoutQuery(page.url)) === aliasOf(withoutQuery(target.url));
    return sameTitle || titles < MANY_CLAIMANTS;
  });
}

/** For each page that is not to be a result of its own, the page that stands for it. */
export function findDuplicates<Page extends Copy>(
  pages: readonly Page[],
  claims: Claims<Page>,
): Map<Page, Duplicate<Page>> {
  const duplicates = new Map<Page, Duplicate<Page>>();
  const named = new Set(pages.map(claims.canonicalOf));
  const standing = (page: Page): Page => {
    const original = duplicates.get(page)?.of;
    return original ? standing(original) : page;
  };
  const betterFirst = (a: Page, b: Page): number =>
    isLeaving(a) - isLeaving(b) ||
    Number(named.has(b)) - Number(named.has(a)) ||
    Number(a.url.includes("?")) - Number(b.url.includes("?")) ||
    a.url.length - b.url.length ||
    (a.url < b.url ? -1 : 1);
  const fold = (keyOf: (page: Page) => string, because: string): void => {
    // Nearly every page is alone with its key, and gets no group.
    const firstPlaces = new TextTable();
    const groups = new Map<number, Page[]>();
    pages.forEach((page, index) => {
      if (duplicates.has(page)) return;
      const key = keyOf(page);
      const first = firstPlaces.get(key);
      if (first === 0) firstPlaces.set(key, index + 1);
      else if (!groups.get(first)?.push(page)) groups.set(first, [pages[first - 1] as Page, page]);
    });
    for (const group of groups.values()) {
      const [best, ...rest] = group.sort(betterFirst);
      for (const page of rest) duplicates.set(page, { of: best as Page, because });
    }
  };
  fold(({ copy }) => copy ?? "", "has the same content");
  fold(({ url, titleHash }) => `${titleHash} ${aliasOf(url)}`, "is another spelling of its URL");

  const targetOf = (page: Page): Page | undefined => {
    const canonical = duplicates.has(page) ? undefined : claims.canonicalOf(page);
    return canonical && standing(canonical) !== page ? standing(canonical) : undefined;
  };
  const believed = new Map<Page, Page>();
  for (const [target, claimants] of groupBy(pages, targetOf)) {
    for (const page of believable(target, claimants, claims.isHome(target), pages.length)) believed.set(page, target);
  }
  for (const page of believed.keys()) {
    // A loop has no end, and a long chain is no version of one page.
    let end = page;
    for (let steps = 0; steps < 3; steps++) end = believed.get(end) ?? end;
    if (!believed.has(end)) duplicates.set(page, { of: end, because: "it names as its canonical" });
  }
  for (const duplicate of duplicates.values()) duplicate.of = standing(duplicate.of);
  return duplicates;
}
