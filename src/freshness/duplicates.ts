interface Copy {
  url: string;
  /** The fingerprint of its content. */
  copy: string | null;
}

/** The plainest URL first. It depends on the URLs alone, never on which was crawled first. */
function plainerFirst(a: string, b: string): number {
  return Number(a.includes("?")) - Number(b.includes("?")) || a.length - b.length || (a < b ? -1 : 1);
}

/** For each page that is not to be a result of its own, the page that stands for it. */
export function findDuplicates<Page extends Copy>(pages: readonly Page[]): Map<Page, Page> {
  const chosen = new Map<string | null, Page>();
  for (const page of pages) {
    const rival = chosen.get(page.copy);
    if (!rival || plainerFirst(page.url, rival.url) < 0) chosen.set(page.copy, page);
  }
  const duplicates = new Map<Page, Page>();
  for (const page of chosen.size < pages.length ? pages : []) {
    const original = chosen.get(page.copy);
    if (original && original !== page) duplicates.set(page, original);
  }
  return duplicates;
}
