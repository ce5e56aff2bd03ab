// Finds a site's groups of similar URLs with few requests, and a few pages of each.
import { LIMITS } from "../../limits.js";
import { isCmsAction } from "../../site/cms.js";
import { homeOf, notWorthFetching, Scope } from "../../site/scope.js";
import type { SiteSettings } from "../../site/settings.js";
import { looksLikeSignIn } from "../../site/url.js";
import { groupUrls } from "../../site/url-groups.js";
import type { Page, Visitor } from "./visitor.js";

const BUDGET = { visits: 200, urls: 200_000, ms: 20_000 };
/** The URLs are grouped anew after each round, as the links found may show new groups. */
const VISITS_A_ROUND = 16;

export interface Group {
  pattern: string;
  /** Those seen in links, less those that turned out to be no page. */
  urls: number;
  pages: Page[];
}

interface Tally extends Group {
  visits: number;
  waiting: string[];
}

/** Follows the start URL to a page, or throws the reason why there is none. */
async function enter(visitor: Visitor, start: string, settings: SiteSettings): Promise<[Page, Scope]> {
  const chain = [start];
  const refusal = (reason: string): Error => new Error(`Cannot examine ${start}: ${reason}.`);
  for (let url = start; chain.length <= LIMITS.redirects + 1; chain.push(url)) {
    const visit = await visitor.visit(url);
    if (visit.kind === "no-page") throw refusal(url === start ? visit.reason : `it leads to ${url}: ${visit.reason}`);
    if (visit.kind === "page") {
      const scope = new Scope(settings, [homeOf(chain)]);
      return [visit, scope.excludes(url) ? new Scope(settings, [homeOf([url])]) : scope];
    }
    url = visit.target;
    if (looksLikeSignIn(url) && !looksLikeSignIn(start)) throw refusal(`it redirects to the sign-in page ${url}`);
  }
  throw refusal(`it redirects more than the limit of ${LIMITS.redirects} times`);
}

/** A URL maps to its page, to null if it is none, or to undefined until it is visited. */
type Seen = Map<string, Page | null | undefined>;

function tally(seen: Seen): Tally[] {
  const groupOf = groupUrls(seen.keys());
  const groups = new Map<string, Tally>();
  for (const [url, page] of seen) {
    const pattern = groupOf(url);
    const group = groups.get(pattern) ?? { pattern, urls: 0, pages: [], visits: 0, waiting: [] };
    groups.set(pattern, group);
    if (page !== null) group.urls++;
    if (page) group.pages.push(page);
    if (page === undefined) group.waiting.push(url);
    else group.visits++;
  }
  return [...groups.values()].sort((a, b) => b.urls - a.urls);
}

/** The groups with the fewest visits go first, the larger among equals, so that no one group eats the budget. */
function nextRound(groups: Tally[], size: number): string[] {
  const turns = groups.flatMap(({ visits, waiting }) => {
    const count = Math.min(size, waiting.length);
    // Golden-ratio steps spread the picks over the group: neighbours in a listing tend to be alike.
    return Array.from({ length: count }, (_, index) => {
      const turn = visits + index;
      return { turn, urls: waiting.splice(Math.floor(((turn * 0.618) % 1) * waiting.length), 1) };
    });
  });
  turns.sort((a, b) => a.turn - b.turn);
  return turns.slice(0, size).flatMap(({ urls }) => urls);
}

export async function explore(
  visitor: Visitor,
  start: string,
  settings: SiteSettings,
): Promise<{ landing: string; groups: Group[]; complete: boolean }> {
  const [home, scope] = await enter(visitor, start, settings);
  const seen: Seen = new Map([[home.url, home]]);
  const deadline = performance.now() + BUDGET.ms;
  async function notice(urls: string[]): Promise<void> {
    for (const url of urls) {
      if (seen.size >= BUDGET.urls || seen.has(url) || scope.excludes(url)) continue;
      if (!isCmsAction(url) && !notWorthFetching(url) && !(await visitor.forbids(url))) seen.set(url, undefined);
    }
  }

  await notice(home.links);
  for (let visits = 1; ; ) {
    const groups = tally(seen);
    const complete = groups.every(({ waiting }) => waiting.length === 0);
    if (complete || visits >= BUDGET.visits || performance.now() > deadline) {
      return { landing: home.url, groups: groups.filter(({ urls }) => urls > 0), complete };
    }
    const round = nextRound(groups, Math.min(VISITS_A_ROUND, BUDGET.visits - visits));
    visits += round.length;
    const visited = await Promise.all(round.map(async (url) => [url, await visitor.visit(url)] as const));
    for (const [url, visit] of visited) {
      seen.set(url, visit.kind === "page" ? visit : null);
      if (visit.kind !== "no-page") await notice(visit.kind === "page" ? visit.links : [visit.target]);
    }
  }
}
