import type { Workspace } from "../../crawl/context.js";
import type { Conclusion } from "../../crawl/job.js";
import { reconcileSome } from "../../crawl/reconcile.js";

/**
 * Erases one page that the settings now exclude, loading only its own records. Its links stay, so that the next run
 * can tell which pages only it led to.
 */
export async function eraseExcluded(space: Workspace, url: string): Promise<Conclusion> {
  const { graph, pages, scope } = space;
  await graph.fetchUrls([url]);
  const node = graph.find(url);
  const reason = scope.excludesByPattern(url);
  if (!node || !reason) return { outcome: "complete", message: "The URL is excluded. It was not in the index." };
  const twins = (await graph.withRelatives([node])).filter((other) => other !== node && other.documentId === node.id);
  pages.erase(node, reason);
  pages.update(node, { exclusion: reason });
  await reconcileSome(space, [node, ...twins]);
  const heir = twins.find(({ indexed }) => indexed);
  const note = heir ? ` Its duplicate ${heir.url} is now searchable in its place.` : "";
  return { outcome: "complete", message: `The page is removed and excluded.${note}` };
}
