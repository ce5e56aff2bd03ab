// "Not found" pages that come with status 200, or at the end of a redirect.
import type { Gist } from "../extract/gist.js";
import { withoutQuery } from "../site/url.js";
import type { Run } from "./context.js";
import { looseNode, type Node } from "./graph.js";
import { interpret, type Observation, request } from "./observe.js";

const NONSENSE = "freshdex-no-such-page-7c41e9";
const REDIRECTS = 3;
const MOST_PROBES = 30;

/** A URL that the same handler would serve, and that cannot exist. */
function nonsenseBeside(url: string): string {
  if (url.includes("?")) return url.replace(/=[^&]*\d[^&]*|=[^&]*$/g, "=987654321");
  const path = withoutQuery(url).replace(/(?<!\/\/[^/]*)\/$/, "");
  return `${path.slice(0, path.lastIndexOf("/") + 1)}${NONSENSE}${/\.\w{2,5}$/.exec(path.slice(path.lastIndexOf("/")))?.[0] ?? ""}`;
}

/** What the site shows for a URL that cannot exist, unless it says so by its status. */
async function probe(run: Run, first: string): Promise<{ gist: Gist; redirected: boolean } | null> {
  for (let url = first, hops = 0; hops <= REDIRECTS && !run.scope.excludes(url); hops++) {
    const node = looseNode(url);
    const seen = await interpret(run, node, await request(run, node, false));
    if (seen.kind !== "redirect")
      return seen.kind === "read" && seen.content ? { gist: seen.content.gist, redirected: hops > 0 } : null;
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
  const found = folder && (await probe(run, folder + NONSENSE));
  if (!found || found.redirected || !found.gist.exact) return;
  const isStart = [...starts.values()].some(
    (seen) => seen.kind === "read" && seen.content?.gist.exact === found.gist.exact,
  );
  if (!isStart) run.ledger.memory.notFound = found.gist.exact;
}

/** Whether the page is the site's "not found" page. The site is asked only about pages that sound like one. */
export async function isNotFoundPage(run: Run, node: Node, { exact, notFound }: Gist): Promise<boolean> {
  if (notFound === "titled" || exact === run.ledger.memory.notFound) return true;
  if (!notFound) return false;
  const { notFoundProbes: probes } = run;
  const url = nonsenseBeside(node.url);
  if (!probes.has(url) && probes.size < MOST_PROBES)
    probes.set(
      url,
      probe(run, url).then((found) => found?.gist.exact),
    );
  return exact === (await probes.get(url));
}

export async function observe(run: Run, node: Node, conditional: boolean): Promise<Observation> {
  const seen = await interpret(run, node, await request(run, node, conditional));
  if (seen.kind !== "read" || !seen.content || run.entrance.has(node) || run.documents.has(node)) return seen;
  if (!(await isNotFoundPage(run, node, seen.content.gist))) return seen;
  return { kind: "missing", reason: 'it shows the site\'s "not found" page, though with status 200' };
}
