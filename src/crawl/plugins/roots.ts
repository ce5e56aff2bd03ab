// The URLs that plug-ins put into a site: more start URLs, and documents of their own.
import { messageOf } from "../../errors.js";
import type { Supplier } from "../../freshness/record.js";
import type { Run } from "../context.js";
import type { Node } from "../graph.js";

function relist({ graph, pages }: Run, supplier: Supplier, listed: ReadonlySet<Node>): void {
  for (const node of listed) pages.update(node, { supplier, listed: true });
  for (const node of graph.filter((other) => other.supplier === supplier && !listed.has(other))) {
    pages.update(node, { listed: false });
  }
}

/** Gives what went wrong. A list that fails leaves the earlier one standing. */
export async function listRoots(run: Run): Promise<string[]> {
  const { graph, plugins, scope } = run;
  const problems: string[] = [];
  const attempt = (work: () => Promise<void>): Promise<unknown> =>
    work().catch((error: unknown) => problems.push(`The site's URLs could not be listed: ${messageOf(error)}.`));

  await attempt(async () => {
    const urls = plugins.has("startUrls") ? await plugins.call("startUrls", [scope.folders[0]]) : [];
    relist(run, "start", new Set(urls.map((url) => graph.intern(url))));
  });
  await attempt(async () => {
    for (const ref of plugins.has("documents") ? await plugins.call("list", []) : []) {
      run.documents.set(graph.intern(ref.url), ref);
    }
    relist(run, "source", new Set(run.documents.keys()));
  });
  return problems;
}
