// Makes the index what the copies say it should be, whatever order they arrived in.

import { findDuplicates } from "../freshness/duplicates.js";
import { pathOf } from "../site/url.js";
import { needsRefresh, promote, readStored, refreshExtraction } from "./absorb.js";
import type { Workspace } from "./context.js";
import type { Node } from "./graph.js";
import { inParallel } from "./parallel.js";
import { settleTemplate } from "./repeats.js";

const PAGES_AT_ONCE = 16;

async function eachStored(space: Workspace, nodes: Node[], work: (node: Node) => Promise<void>): Promise<void> {
  if (nodes.length === 0) return;
  await space.ledger.flush();
  await inParallel(nodes, PAGES_AT_ONCE, space.signal, async (node) => {
    await space.ledger.backlog;
    await work(node);
  });
}

function promoteStaged(space: Workspace, nodes: Node[]): Promise<void> {
  return eachStored(
    space,
    nodes.filter((node) => node.staged && !node.hold),
    (node) => promote(space, node),
  );
}

/** One document for each distinct page among the candidates. Only those `affected` are changed. */
function electDocuments(
  space: Workspace,
  candidates: readonly Node[],
  affected: (node: Node, original?: Node) => boolean,
): Promise<void> {
  const { graph, pages } = space;
  const served = candidates.filter((node) => node.copy && node.hold !== "gone" && node.documentId !== null);
  const namedBy = ({ canonical }: Node): Node | null => {
    const target = graph.get(canonical ?? 0);
    return target ? graph.destination(target) : null;
  };
  const named = new Set(served.map(namedBy));
  const namedAndServed = new Set(served.filter((node) => named.has(node)));
  const duplicates = findDuplicates(served, {
    canonicalOf(node) {
      const end = namedBy(node);
      return end && namedAndServed.has(end) ? end : undefined;
    },
    isHome: ({ depth, distance, listed, url }) => ((depth === 0 || distance === 0) && !listed) || pathOf(url) === "/",
  });
  for (const [node, { of, because }] of duplicates) {
    if (affected(node, of)) pages.standBehind(node, of, `it is a duplicate of ${of.url}, which ${because}`);
  }
  const missing = served.filter((node) => node.indexed !== node.copy && !duplicates.has(node) && affected(node));
  return eachStored(space, missing, async (node) => {
    const indexable = (await readStored(space, node, "copy"))?.read.content?.indexable;
    const reason = node.documentId === node.id ? "it is back" : "it is the plainest URL with this content";
    if (indexable) pages.index(node, indexable, reason);
  });
}

export async function reconcile(space: Workspace): Promise<void> {
  const { graph, ledger } = space;
  const notTried = (node: Node): boolean => !(node.failed && node.progress === "visited");
  const refreshAll = (): Promise<void> =>
    eachStored(
      space,
      graph.filter((node) => needsRefresh(space, node) && notTried(node)),
      (node) => refreshExtraction(space, node),
    );
  await refreshAll();
  await settleTemplate(space);
  await promoteStaged(
    space,
    graph.filter(({ staged }) => staged),
  );
  await refreshAll();
  // These steps write bodies too, but only ones that the template was learnt from.
  if (!space.signal.aborted) ledger.memory.templateStale = false;
  await electDocuments(space, graph.nodes(), () => true);
}

/** For a few pages that have just been fetched, and the pages that they stand for or behind. */
export async function reconcileSome(space: Workspace, nodes: Node[]): Promise<void> {
  await promoteStaged(space, nodes);
  const ids = new Set(nodes.map(({ id }) => id));
  const candidates = await space.graph.withRelatives(nodes);
  await electDocuments(space, candidates, (node, original) =>
    [node.id, node.documentId, original?.id].some((id) => ids.has(id ?? 0)),
  );
}
