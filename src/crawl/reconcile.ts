// Makes the index what the copies say it should be, whatever order they arrived in.
import { findDuplicates } from "../freshness/duplicates.js";
import { needsRefresh, readStored, refreshExtraction } from "./absorb.js";
import type { Workspace } from "./context.js";
import type { Node } from "./graph.js";
import { inParallel } from "./parallel.js";

const PAGES_AT_ONCE = 16;

async function eachStored(space: Workspace, nodes: Node[], work: (node: Node) => Promise<void>): Promise<void> {
  if (nodes.length === 0) return;
  await space.ledger.flush();
  await inParallel(nodes, PAGES_AT_ONCE, space.signal, async (node) => {
    await space.ledger.backlog;
    await work(node);
  });
}

/** Lets the new versions that nothing holds back take the place of the old. */
function promoteStaged(space: Workspace): Promise<void> {
  const staged = space.graph.filter((node) => node.staged && !node.hold);
  return eachStored(space, staged, async (node) => {
    const stored = await readStored(space, node, "staged");
    if (stored?.read.content) space.pages.adopt(node, stored.read.content, stored.body, "its content changed");
  });
}

/** One document for each distinct page. */
function electDocuments(space: Workspace): Promise<void> {
  const { graph, pages } = space;
  const served = graph.filter((node) => node.copy && node.hold !== "gone" && node.documentId !== null);
  const duplicates = findDuplicates(served);
  for (const [node, original] of duplicates) {
    if (node.indexed || node.documentId !== original.id) pages.standBehind(node, original);
  }
  const missing = served.filter((node) => node.indexed !== node.copy && !duplicates.has(node));
  return eachStored(space, missing, async (node) => {
    const indexable = (await readStored(space, node, "copy"))?.read.content?.indexable;
    const reason = node.documentId === node.id ? "it is back" : "it is the plainest URL with this content";
    if (indexable) pages.index(node, indexable, reason);
  });
}

export async function reconcile(space: Workspace): Promise<void> {
  const unreached = space.graph.filter((node) => node.progress === "unseen" && needsRefresh(space, node));
  await eachStored(space, unreached, (node) => refreshExtraction(space, node));
  await promoteStaged(space);
  await electDocuments(space);
}
