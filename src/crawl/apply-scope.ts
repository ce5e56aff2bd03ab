import type { Workspace } from "./context.js";
import { exclusionOf, outOfScope, reach, storedEntrance } from "./reach.js";

/** Removes, at once and unguarded, the pages that changed settings leave out. */
export function applyScope(space: Workspace): void {
  const { graph, settings, ledger, pages } = space;
  const { startUrls, include, exclude, depth } = settings;
  const signature = JSON.stringify([startUrls, include, exclude, depth]);
  // A start URL that has never answered may be a typing mistake, and its scope is not known.
  if (signature === ledger.memory.scopeSignature || !startUrls.every((url) => ledger.memory.homes?.[url])) return;

  const roots = storedEntrance(space);
  const keepsCopyLinks = (): boolean => true;
  const before = reach(graph, roots, { exclusion: () => null, keepsCopyLinks });
  const after = reach(graph, roots, { exclusion: (node, at) => exclusionOf(space, node, at), keepsCopyLinks });
  // A start URL that is out of scope keeps its links, and leaves the index when it is read again.
  for (const node of graph.filter(
    (known) => known.verdict && !roots.has(known) && !(known.listed && !known.supplier),
  )) {
    const cutOff = before.depths[node.id] !== -1 && after.depths[node.id] === -1;
    const exclusion =
      outOfScope(space, node) ??
      after.excluded.get(node) ??
      (cutOff ? "only pages that the settings leave out link to it" : null);
    if (exclusion) pages.exclude(node, exclusion);
  }
  ledger.memory.scopeSignature = signature;
}
