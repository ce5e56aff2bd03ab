// What the site has lost by the end of a run, and what the guard makes of it.
import { DAY_MS, type Loss, lookalikes, planLosses, tripsGuard } from "../freshness/guard.js";
import { EMPTY, type Hold } from "../freshness/record.js";
import { looksLikeSignIn } from "../site/url.js";
import { absorb } from "./absorb.js";
import type { Run, Workspace } from "./context.js";
import type { Graph, Node } from "./graph.js";
import { observe } from "./not-found.js";
import { barrier } from "./observe.js";
import { inParallel } from "./parallel.js";
import { exclusionOf, type Reach, reach, storedEntrance } from "./reach.js";

export interface Ending {
  complete: boolean;
  /** Whether this run may remove what nothing links to. */
  sweeps: boolean;
  sitePages: number;
}

interface PageLoss extends Loss {
  node: Node;
  cause: string;
}

const UNLINKED = "no page of the site links to it any more";
const UNLISTED = "its source no longer lists it";
/** How long the record of an unlinked URL stays, for `explain`. */
const REMEMBERED_MS = 30 * DAY_MS;

/** A redirect that cannot be followed to a verdict says nothing of the page that was there. */
export function targetFails(graph: Graph, node: Node): boolean {
  if (node.verdict !== "redirect") return false;
  const end = graph.destination(node);
  return !end || end.failed || (end.verdict === null && !end.exclusion);
}

/** What a page has been replaced with, as a value that pages replaced with the same thing share. */
export function likenessOf(graph: Graph, node: Node): string | null {
  if (!node.copy || node.staged) return node.staged;
  if (node.verdict === "unreadable") return EMPTY;
  const end = node.verdict === "redirect" ? graph.destination(node) : null;
  // A demand to sign in is no stand-in, nor is a "not found" page: what was there must not be served.
  return end && end.verdict !== "refused" && end.verdict !== "missing" && !looksLikeSignIn(end.url) ? end.url : null;
}

/** A hidden page stays hidden, whatever else becomes of it, until its own URL gives content that is believed. */
function lossOf(node: Node, found: Hold, cause: string): PageLoss {
  const kind = node.hold === "gone" ? "gone" : found;
  const heldSince = node.hold === kind ? node.heldSince : null;
  return { node, kind, cause: withoutHoldNote(cause), counts: node.before !== null, heldSince };
}

export function withoutHoldNote(reason: string): string {
  return reason.replace(/; held because .*/, "");
}

/** A page whose content lives on at another URL has moved, and the site has lost nothing. */
function discountMoves(graph: Graph, losses: PageLoss[]): void {
  if (losses.length === 0) return;
  const lost = new Set(losses.map(({ node }) => node));
  const lostCopies = new Set(losses.map(({ node }) => node.copy));
  const survivors = graph.filter((node) => !node.hold && !node.staged && !lost.has(node) && lostCopies.has(node.copy));
  const living = new Set(survivors.map(({ copy }) => copy));
  for (const loss of losses) if (loss.kind !== "replaced" && living.has(loss.node.copy)) loss.counts = false;
}

/** The pages that turned empty or alike in numbers that cannot be believed. */
function standIns(graph: Graph, copies: Node[], { complete, sitePages }: Ending): Set<Node> {
  const replaced = copies
    .filter(
      (node) =>
        (node.staged || (node.source === "site" && node.verdict !== "page")) && node.copy && !targetFails(graph, node),
    )
    .flatMap((node) => {
      const likeness = likenessOf(graph, node);
      return likeness ? [{ node, likeness, copy: node.copy ?? "" }] : [];
    });
  const alike = lookalikes(replaced).map(({ node }) => node);
  const count = alike.filter((node) => node.before !== null).length;
  return new Set(!complete || tripsGuard(count, sitePages) ? alike : []);
}

/**
 * The unlinked pages that may go. When linked pages failed, the link may be on one of those, so a page that still answers
 * is spared, once.
 */
async function unspared(run: Run, unlinked: Node[], isLinked: (node: Node) => boolean): Promise<Node[]> {
  const { graph, pages } = run;
  const resumed = run.interruptedAt !== undefined;
  const unsure = graph.count(
    (node) => node.progress === "visited" && (node.failed || (resumed && node.source === "store")) && isLinked(node),
  );
  if (unsure === 0) return unlinked;
  const kept = new Set<Node>();
  const candidates = unlinked.filter(
    (node) => !node.spared && !node.hold && node.verdict === "page" && node.supplier !== "source",
  );
  await inParallel(candidates, run.settings.concurrency, run.signal, async (node) => {
    const seen = await observe(run, node, true);
    if (seen.kind === "failure") pages.fail(node, seen.reason);
    else if (seen.kind === "not-modified" || (seen.kind === "read" && seen.content)) {
      await absorb(run, node, seen);
      pages.update(node, { spared: true, reason: `${UNLINKED}, but it answers and other pages failed: spared once` });
    } else return absorb(run, node, seen);
    kept.add(node);
  });
  return unlinked.filter((node) => !kept.has(node));
}

/** Carries out a removal, or lets a held replacement take the old text's place. */
export function carryOut({ pages }: Workspace, node: Node, kind: Hold, cause: string): void {
  if (kind === "replaced" && node.staged) pages.update(node, { hold: null, heldSince: null });
  else if (kind === "unlinked") pages.exclude(node, cause);
  else pages.erase(node, cause);
}

interface Findings {
  copies: Node[];
  suspect: Set<Node>;
  unlinked: Set<Node>;
  isLinked: (node: Node) => boolean;
}

/** Removes or holds what is gone, unlinked or replaced, and releases what has come back. */
function rule(run: Run, { copies, suspect, unlinked, isLinked }: Findings, ending: Ending): void {
  const { graph, pages } = run;
  const losses: PageLoss[] = [];
  let standing = 0;
  for (const node of copies.filter(({ copy }) => copy)) {
    const examined = node.source === "site" || unlinked.has(node);
    if (suspect.has(node) && !unlinked.has(node)) {
      const cause = node.staged === EMPTY ? "it has turned empty" : "it now shows the same as many other pages";
      if (examined) losses.push(lossOf(node, "replaced", node.staged ? cause : node.reason));
      else if (!node.hold) pages.hold(node, "replaced", cause, run.startedAt);
    } else if (examined && node.verdict !== "page" && !targetFails(graph, node)) {
      losses.push(lossOf(node, "gone", node.reason));
    } else if (unlinked.has(node)) {
      losses.push(lossOf(node, "unlinked", node.supplier === "source" ? UNLISTED : UNLINKED));
    } else if (node.hold && node.verdict === "page" && isLinked(node) && (examined || node.hold === "unlinked")) {
      pages.update(node, { hold: null, heldSince: null });
    }
    if (node.hold && node.before && !examined) standing++;
  }
  discountMoves(graph, losses);
  const plan = planLosses(losses, { ...ending, standing, now: run.startedAt });
  for (const { node, kind, cause } of plan.proceed) carryOut(run, node, kind, cause);
  for (const { node, kind, cause } of plan.hold) {
    pages.hold(node, kind, `${cause}; held because ${plan.reason}`, run.startedAt);
  }
}

/** For a few pages that have just been fetched. Nothing is swept. */
export function settleSome(run: Run, nodes: Node[]): void {
  const ending = { complete: true, sweeps: false, sitePages: run.session.site.pages };
  const copies = nodes.filter(({ copy }) => copy);
  rule(
    run,
    { copies, suspect: standIns(run.graph, copies, ending), unlinked: new Set(), isLinked: () => true },
    ending,
  );
}

/** Works out what the site links to now. A notified page that is linked has become an ordinary one. */
function reachNow(run: Run, suspect: Set<Node>): Reach {
  const { graph, pages } = run;
  const reachFrom = (isRoot: (node: Node) => boolean): Reach =>
    reach(graph, storedEntrance(run), {
      exclusion: (node, depth) => exclusionOf(run, node, depth),
      keepsCopyLinks: (node) => node.failed || suspect.has(node) || targetFails(graph, node),
      isRoot,
    });
  const linked = reachFrom((node) => node.listed && node.supplier !== "notified");
  for (const node of graph.filter(({ supplier }) => supplier === "notified")) {
    const isGone = node.verdict === "missing" || node.verdict === "withdrawn";
    if (isIn(linked, node) || (isGone && !node.copy)) pages.update(node, { supplier: null, listed: false });
  }
  const needsNoLink = (node: Node): boolean =>
    node.supplier === "notified" || (run.notified.has(node) && !isIn(linked, node));
  return graph.count(needsNoLink) === 0 ? linked : reachFrom((node) => node.listed || needsNoLink(node));
}

function isIn({ depths, excluded }: Reach, node: Node): boolean {
  return (depths[node.id] ?? -1) >= 0 && !excluded.has(node);
}

export async function settleLosses(run: Run, ending: Ending): Promise<Reach> {
  const copies = run.graph.filter(({ copy }) => copy);
  const suspect = standIns(run.graph, copies, ending);
  const linked = reachNow(run, suspect);
  const isLinked = (node: Node): boolean => isIn(linked, node);
  for (const node of copies.filter(({ source, supplier }) => !source && supplier !== "source")) {
    const barred = await barrier(run, node);
    if (barred && barred.kind !== "failure") await absorb(run, node, barred);
  }
  const unreached = ending.sweeps ? copies.filter((node) => node.copy && !isLinked(node)) : [];
  const unlinked = new Set(unreached.length > 0 ? await unspared(run, unreached, isLinked) : []);
  if (run.signal.aborted) return linked;
  rule(run, { copies, suspect, unlinked, isLinked }, ending);
  if (ending.sweeps) await tidyRecords(run, linked);
  return linked;
}

/** Gives every record its exact place in the site, or takes it out. */
async function tidyRecords(
  { graph, pages, ledger, startedAt }: Workspace,
  { depths, parents, excluded }: Reach,
): Promise<void> {
  // A held or spared page still has its links, whose targets must keep their ids.
  const mayForget = graph.count((node) => node.copy && depths[node.id] === -1) === 0;
  const forgotten: number[] = [];
  for (const node of graph.nodes()) {
    const { backlog } = ledger;
    if (backlog) await backlog;
    const depth = depths[node.id] ?? -1;
    if (depth >= 0) {
      const parent = parents[node.id] || null;
      if (node.depth !== depth || node.parent !== parent) pages.update(node, { depth, parent });
      const exclusion = excluded.get(node);
      if (exclusion && !node.copy) pages.exclude(node, exclusion);
      else if (node.spared && !exclusion) pages.update(node, { spared: false });
    } else if (node.copy || node.id >= depths.length) continue;
    else if (!node.exclusion || node.verdict)
      pages.exclude(
        node,
        node.verdict === null || node.verdict === "page" ? UNLINKED : `${node.reason}, and ${UNLINKED}`,
      );
    // The highest id stays, so that no id is ever used twice.
    else if (mayForget && node.id < graph.size - 1 && startedAt - (node.checkedAt ?? 0) > REMEMBERED_MS)
      forgotten.push(node.id);
  }
  // Last, so that no link to them is left, wherever a crash falls.
  for (const id of forgotten) ledger.forget(id);
}
