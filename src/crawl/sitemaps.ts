// Sitemaps and feeds. Each is a node of the graph whose links are its entries, so a failure keeps them, as any page's.
import { messageOf } from "../errors.js";
import { digest } from "../extract/hash.js";
import type { parseSitemap } from "../extract/sitemap.js";
import type { Answer } from "../fetch/types.js";
import { DAY_MS, isADayLater } from "../freshness/guard.js";
import { unpackIds } from "../freshness/packed-ids.js";
import { meaningOf } from "../freshness/status.js";
import { conditionalHeaders, refreshedValidators, validatorsOf } from "../freshness/validators.js";
import { LIMITS } from "../limits.js";
import { normalizeUrl, withoutParameters } from "../site/url.js";
import type { Run } from "./context.js";
import { type Node, ROOT_DEPTH } from "./graph.js";
import { inParallel } from "./parallel.js";

type Sitemap = Awaited<ReturnType<typeof parseSitemap>>;
type Fetched = { answer: Answer } | { problem: string; missing: boolean };

const MOST_SITEMAPS = 5_000;
const MOST_NESTING = 3;
const AT_ONCE = 2;
/** A sitemap's validators can lie too, and one download in a while costs little. */
const REDOWNLOAD_MS = 30 * DAY_MS;

export function isSitemap({ verdict }: Node): boolean {
  return verdict === "sitemap" || verdict === "sitemap-index";
}

async function fetchSitemap(run: Run, first: string, validators: Record<string, string> | null): Promise<Fetched> {
  for (let url = first, hops = 0; hops <= LIMITS.redirects; hops++) {
    const answer = await run.fetcher.fetch({ url, headers: (hops === 0 && validators) || {} });
    if (answer.kind === "failure") return { problem: answer.message, missing: false };
    const meaning = meaningOf(url, answer);
    if (meaning.kind === "redirect") url = meaning.target;
    else if (!("reason" in meaning)) return { answer };
    else return { problem: meaning.reason, missing: meaning.kind === "missing" || meaning.kind === "withdrawn" };
  }
  return { problem: "it redirects too often", missing: false };
}

function takeEntries(run: Run, node: Node, { kind, entries }: Sitemap): void {
  const { graph, pages, scope, settings } = run;
  const urls = new Set<string>();
  for (const entry of entries) {
    const url = withoutParameters(normalizeUrl(entry.url, node.url), settings.ignoreParameters);
    if (!url || (kind !== "index" && scope.excludes(url))) continue;
    urls.add(url);
    if (kind === "index" || entry.lastmod === null) continue;
    // A page may stand in a feed with the day it was published, and in a sitemap with the day it was edited.
    const page = graph.intern(url);
    if (kind !== "feed" || entry.lastmod > (page.lastmod ?? 0))
      pages.update(page, { lastmod: entry.lastmod, lastmodIsDay: entry.dateOnly });
  }
  // A feed lists only the latest pages. The older ones stay until the site says that they are gone.
  for (const id of kind === "index" ? [] : unpackIds(node.links)) {
    const earlier = graph.get(id);
    if (!earlier || urls.has(earlier.url) || earlier.verdict === "missing" || earlier.verdict === "withdrawn") continue;
    if (kind === "feed") urls.add(earlier.url);
    else {
      pages.update(earlier, { lastmod: null });
      run.delisted.add(earlier);
    }
  }
  const hash = digest([...urls].join(" "));
  if (hash !== node.linksHash) pages.setLinks(node, { hash, urls: [...urls], textLinks: 0, texts: null });
  pages.update(node, { verdict: kind === "index" ? "sitemap-index" : "sitemap", exclusion: null });
  pages.checked(node, `it is a ${kind === "feed" ? "feed" : "sitemap"} with ${urls.size} URLs of this site`);
}

/** The sitemap's node, unless there is no sitemap there. A guessed URL that fails is nobody's error. */
async function readSitemap(run: Run, url: string, guessed: boolean): Promise<Node | null> {
  const { graph, pages, ledger, startedAt } = run;
  const found = graph.find(url);
  if (found?.copy || (found && run.entrance.has(found))) return null;
  const known = found && isSitemap(found) ? found : null;
  const signature = digest(`${ledger.memory.scopeSignature} ${run.settings.ignoreParameters}`);
  const current = known?.signature === signature && startedAt - (known.verifiedAt ?? 0) < REDOWNLOAD_MS && !run.force;
  let fetched = await fetchSitemap(run, url, known && current ? conditionalHeaders(known) : null);
  if (run.signal.aborted) return known;

  if ("answer" in fetched && known && fetched.answer.status === 304) {
    pages.update(known, refreshedValidators(known, fetched.answer.headers));
    pages.checked(known, known.failed ? "it is a sitemap, and unchanged" : known.reason);
    return known;
  }
  if ("answer" in fetched) {
    try {
      const { parseSitemap } = await import("../extract/sitemap.js");
      const sitemap = await parseSitemap(fetched.answer.body ?? new Uint8Array(), url);
      const node = graph.intern(url);
      takeEntries(run, node, sitemap);
      pages.update(node, {
        ...validatorsOf(fetched.answer.headers),
        signature,
        verifiedAt: startedAt,
        heldSince: null,
      });
      return node;
    } catch (error) {
      fetched = { problem: messageOf(error), missing: false };
    }
  }
  if (!known) {
    if (!guessed) ledger.error({ url, message: `the sitemap cannot be read: ${fetched.problem}`, at: run.now() });
    return null;
  }
  // Only a sitemap that has been missing for a day has been taken down.
  const missingSince = fetched.missing ? (known.heldSince ?? startedAt) : null;
  if (missingSince !== null && isADayLater(missingSince, startedAt)) return null;
  pages.fail(known, `the sitemap cannot be read: ${fetched.problem}; its last entries stay`);
  pages.update(known, { heldSince: missingSince });
  return known;
}

/** Where sitemaps are named, and whether each is only a guess. */
function candidates(run: Run): Map<string, boolean> {
  const { scope, robots, settings, graph } = run;
  const named = scope.origins.flatMap((origin) =>
    robots.sitemapsOf(origin).flatMap((url) => normalizeUrl(url, origin) ?? []),
  );
  const guesses = [...scope.origins.map((origin) => `${origin}/`), ...scope.folders].map(
    (folder) => `${folder}sitemap.xml`,
  );
  const worthIt = (url: string): boolean =>
    !robots.ruling(url) && (run.mode === "full" || graph.find(url)?.listed === true);
  return new Map([
    ...guesses.filter(worthIt).map((url) => [url, true] as const),
    ...[...named, ...settings.sitemaps].map((url) => [url, false] as const),
  ]);
}

/** Brings the site's sitemaps up to date. Those that stand are marked as listed, which makes them roots of the graph. */
export async function readSitemaps(run: Run): Promise<void> {
  const { graph, pages, signal } = run;
  const standing = new Set<Node>();
  const tried = new Set<string>();
  let level = candidates(run);
  for (let nesting = 0; nesting <= MOST_NESTING && level.size > 0; nesting++) {
    const children = new Map<string, boolean>();
    await inParallel(level, AT_ONCE, signal, async ([url, guessed]) => {
      if (tried.has(url) || tried.size >= MOST_SITEMAPS) return;
      tried.add(url);
      await run.ledger.backlog;
      const node = await readSitemap(run, url, guessed);
      if (node) standing.add(node);
      for (const id of node?.verdict === "sitemap-index" ? unpackIds(node.links) : [])
        children.set(graph.get(id)?.url ?? url, false);
    });
    level = children;
  }
  if (signal.aborted) return;
  for (const node of graph.filter(isSitemap)) {
    if (standing.has(node)) pages.update(node, { listed: true, depth: ROOT_DEPTH });
    else {
      pages.update(node, { listed: false, heldSince: null });
      pages.exclude(node, "it was a sitemap, and is no longer named or no longer there");
    }
  }
}
