// "Not found" pages that come with status 200, or at the end of a redirect.
import type { Gist } from "../extract/gist.js";
import { originOf, pathOf, withoutQuery } from "../site/url.js";
import type { Run } from "./context.js";
import { looseNode, type Node } from "./graph.js";
import { interpret, type Observation, request } from "./observe.js";

const NONSENSE = "freshdex-no-such-page-7c41e9";
const NO_SUCH_NUMBER = "987654321";
const SIBLINGS = 3;
const REDIRECTS = 3;
const MOST_PROBES = 30;

/** A URL that the same handler would serve, and that cannot exist. */
function nonsenseBeside(url: string): string {
  const path = withoutQuery(pathOf(url));
  const query = url.slice(withoutQuery(url).length);
  const numbered = path.replace(/(?<=\/)\d+(?=[/-])/g, NO_SUCH_NUMBER);
  if (query)
    return originOf(url) + numbered + query.replace(/(?<!page|paged|start|offset)=[^&]*/gi, `=${NO_SUCH_NUMBER}`);
  return originOf(url) + numbered.replace(/[^/.]*(\.\w{2,5})?\/?$/, `${NONSENSE}$1`);
}

/** What the site shows for a URL that cannot exist, unless it says so by its status. */
async function probe(run: Run, first: string): Promise<{ gist: Gist; url: string } | null> {
  for (let url = first, hops = 0; hops <= REDIRECTS && !run.scope.excludes(url); hops++) {
    const node = looseNode(url);
    const seen = await interpret(run, node, await request(run, node, false));
    if (seen.kind !== "redirect") return seen.kind === "read" && seen.content ? { gist: seen.content.gist, url } : null;
    url = seen.target;
  }
  return null;
}

/**
 * On a first crawl, learns a "not found" page that does not say so in words that we know. Later, such an answer
 * could be a maintenance page. A site that shows its home page for any URL has no such page.
 */
export async function learnNotFound(run: Run, starts: ReadonlyMap<Node, Observation>): Promise<void> {
  const [folder] = run.scope.folders;
  const found = folder === undefined ? null : await probe(run, folder + NONSENSE);
  if (!found?.gist.exact) return;
  const isStart = [...starts.values()].some(
    (seen) => seen.kind === "read" && seen.content?.gist.exact === found.gist.exact,
  );
  if (!isStart) run.ledger.memory.notFound = { exact: found.gist.exact, byRedirect: !found.url.endsWith(NONSENSE) };
}

/**
 * What URLs that cannot exist show beside this one. Null if the handler shows the same for the URLs next to it that
 * do: then it is a real page that ignores part of its URL.
 */
async function notFoundBeside(run: Run, node: Node, nonsense: string): Promise<string | null> {
  const exact = (await probe(run, nonsense))?.gist.exact;
  if (!exact) return null;
  const path = withoutQuery(node.url);
  const stem = path === node.url ? path.replace(/[^/]*\/?$/, "") : `${path}?`;
  const siblings = run.graph.filter((other) => other !== node && other.url.startsWith(stem) && !other.exclusion);
  for (const { url } of siblings
    .sort((a, b) => Number(b.indexed !== null) - Number(a.indexed !== null))
    .slice(0, SIBLINGS)) {
    const other = await probe(run, url);
    if (other && other.gist.exact !== exact) return exact;
  }
  return null;
}

/** Whether the page is the site's "not found" page. The site is asked only about pages that sound like one. */
async function isNotFoundPage(run: Run, node: Node, { exact, notFound }: Gist): Promise<boolean> {
  const learnt = run.ledger.memory.notFound;
  // A site may send its lost visitors to a real page, which is then linked as well.
  const isLearnt = exact === learnt?.exact && (!learnt.byRedirect || node.hops > 0);
  if (notFound === "titled" || isLearnt) return true;
  if (!notFound) return false;
  const { notFoundProbes: probes } = run;
  const url = nonsenseBeside(node.url);
  if (url === node.url) return false;
  if (!probes.has(url) && probes.size < MOST_PROBES) probes.set(url, notFoundBeside(run, node, url));
  return exact === (await probes.get(url));
}

export async function observe(run: Run, node: Node, conditional: boolean): Promise<Observation> {
  const seen = await interpret(run, node, await request(run, node, conditional));
  if (seen.kind !== "read" || !seen.content || run.entrance.has(node) || run.documents.has(node)) return seen;
  if (!(await isNotFoundPage(run, node, seen.content.gist))) return seen;
  return { kind: "missing", reason: 'it shows the site\'s "not found" page, though with status 200' };
}
