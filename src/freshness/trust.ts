// Whether a group of similar URLs can be believed when it says "not modified".
import { groupBy } from "../group-by.js";
import type { UrlRecord } from "./record.js";

export type Lie = "always-304" | "frozen";

export interface Distrust {
  lie: Lie | "unstable-etag";
  /** The URL that showed it. */
  url: string;
  since: number;
}

export const LIE_REASONS: Record<Distrust["lie"], string> = {
  "always-304": "answers 304 to any conditional request",
  frozen: "answers 304 for pages that have changed",
  "unstable-etag": "gives the same bytes different ETags",
};

/** A site this small has each of its groups probed. A larger one has a share of its pages to spend. */
const SMALL_SITE_PAGES = 500;
const SMALL_SITE_PROBES = 12;
const PROBE_SHARE = 0.005;
const LEAST_PROBES = 6;
const MOST_SUSPECT_GROUPS = 100;
const FEW_MEMBERS = 4;

/** Last-Modified was the moment of the response, and no ETag vouches for the content. */
function stampsNow(record: UrlRecord): boolean {
  return record.modifiedSince !== null && record.etag === null;
}

function least<Item>(items: readonly Item[], measure: (item: Item) => number): Item {
  return items.reduce((best, item) => (measure(item) < measure(best) ? item : best));
}

/**
 * The pages to ask with impossible validators: the smallest of each group, for each kind of validators in it.
 * Groups that stamp the present moment come first, with their listing page. The others take turns by `round`
 * when there are more of them than the site's size pays for.
 */
export function chooseProbes<Page extends UrlRecord>(
  groups: ReadonlyMap<string, readonly Page[]>,
  round: number,
  unlimited: boolean,
): Page[] {
  const suspects: Page[][] = [];
  const others: Page[] = [];
  let pages = 0;
  for (const members of groups.values()) {
    pages += members.length;
    const kinds = groupBy(
      members,
      (page) => Number(page.etag !== null) + 2 * Number(page.lastModified !== null) + 4 * Number(stampsNow(page)),
    );
    for (const alike of kinds.values()) {
      const smallest = least(alike, ({ size }) => size ?? Infinity);
      if (!stampsNow(smallest)) others.push(smallest);
      else suspects.push(alike.length <= FEW_MEMBERS ? alike : [smallest, least(alike, ({ links }) => -links.length)]);
    }
  }
  const inTurn = <Item>(items: Item[], budget: number): Item[] => {
    if (unlimited || items.length <= budget) return items;
    const first = (round * budget) % items.length;
    return [...items, ...items].slice(first, first + budget);
  };
  const budget = pages < SMALL_SITE_PAGES ? SMALL_SITE_PROBES : Math.max(LEAST_PROBES, Math.floor(pages * PROBE_SHARE));
  return [...new Set([...inTurn(suspects, MOST_SUSPECT_GROUPS).flat(), ...inTurn(others, budget)])];
}
