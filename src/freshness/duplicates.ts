import type { UrlRecord } from "./record.js";

type Copy = Pick<UrlRecord, "url" | "copy" | "hold" | "spared">;

function isLeaving({ hold, spared }: Copy): number {
  return Number(hold !== null || spared);
}

/** The plainest URL first, unless it is on its way out. It never depends on which was crawled first. */
function betterFirst(a: Copy, b: Copy): number {
  const byQuery = Number(a.url.includes("?")) - Number(b.url.includes("?"));
  return isLeaving(a) - isLeaving(b) || byQuery || a.url.length - b.url.length || (a.url < b.url ? -1 : 1);
}

/** For each page that is not to be a result of its own, the page that stands for it. */
export function findDuplicates<Page extends Copy>(pages: readonly Page[]): Map<Page, Page> {
  const chosen = new Map<string | null, Page>();
  for (const page of pages) {
    const rival = chosen.get(page.copy);
    if (!rival || betterFirst(page, rival) < 0) chosen.set(page.copy, page);
  }
  const duplicates = new Map<Page, Page>();
  for (const page of chosen.size < pages.length ? pages : []) {
    const original = chosen.get(page.copy);
    if (original && original !== page) duplicates.set(page, original);
  }
  return duplicates;
}
