// What a run asks again once its frontier is empty, so that nothing is lost to one odd answer.
import { tripsGuard } from "../freshness/guard.js";
import { EMPTY } from "../freshness/record.js";
import { LIMITS } from "../limits.js";
import type { Run } from "./context.js";
import type { Node } from "./graph.js";
import { likenessOf, targetFails } from "./losses.js";
import { observe } from "./not-found.js";
import type { Observation } from "./observe.js";
import { inParallel } from "./parallel.js";
import type { Walk } from "./walk.js";

/** With more doubted pages than this, a blocked crawler should find out before it asks for each of them again. */
const FEW_DOUBTS = 10;
const STAND_IN_PROBES = 3;

/** Asks once more for the pages that were missing or refused. The answer counts only if the start URLs still work. */
async function askAgain(run: Run, walk: Walk): Promise<void> {
  const doubted = [...walk.doubted];
  if (doubted.length > FEW_DOUBTS) await walk.checkEntrance();
  if (walk.stopped) return;
  // A notification has the later word.
  const conclude = (node: Node, seen: Observation): Promise<void> =>
    walk.conclude(node, run.notified.has(node) ? null : seen);
  const absent = new Map<Node, Observation>();
  await inParallel(doubted, run.settings.concurrency, run.signal, async (node) => {
    const seen = await observe(run, node, false);
    if (seen.kind === "missing" || seen.kind === "refused") absent.set(node, seen);
    else if (!run.signal.aborted) await conclude(node, seen);
  });
  if (absent.size > 0) await walk.checkEntrance();
  if (walk.stopped) return;
  for (const [node, seen] of absent) await conclude(node, seen);
  walk.doubted.clear();
}

function likenessSeen(run: Run, seen: Observation): string | null {
  if (seen.kind === "unreadable") return EMPTY;
  if (seen.kind === "read") return seen.content && (seen.content.hasText ? seen.content.fingerprint : EMPTY);
  if (seen.kind !== "redirect") return null;
  const target = run.graph.find(seen.target);
  return (target && run.graph.destination(target))?.url ?? seen.target;
}

/**
 * A maintenance page has none of the links of the page that it stands in for, so the walk ends there, and the rest
 * of the site looks unlinked. If some of the rest shows that same page, the old links are the ones to follow.
 */
async function findStandIns(run: Run, replaced: Node[], sitePages: number): Promise<Set<string | null>> {
  const found = new Set<string | null>();
  const unreached = run.graph.filter((node) => node.copy && node.progress === "unseen" && node.supplier !== "source");
  if (!tripsGuard(unreached.length + replaced.length, sitePages)) return found;
  const step = Math.ceil(unreached.length / STAND_IN_PROBES);
  for (const node of unreached.filter((_, index) => index % step === 0)) {
    const likeness = likenessSeen(run, await observe(run, node, false));
    if (likeness) found.add(likeness);
  }
  return found;
}

/** Goes on with the walk for as long as a second look finds more to visit. */
export async function lookAgain(run: Run, walk: Walk, sitePages: number): Promise<void> {
  const { graph } = run;
  const followed = new Set<Node>();
  let standIns: Set<string | null> | undefined;
  do {
    await walk.drain();
    if (!walk.stopped && run.mode === "full") await run.trust.probe();
    for (const node of run.trust.takeDisbelieved()) walk.enqueue(node);
    if (walk.queued > 0) continue;
    if (walk.doubted.size > 0 && !walk.stopped) await askAgain(run, walk);
    if (walk.queued > 0 || walk.stopped) continue;

    const parted = graph.filter((node) => node.copyLinks && node.progress === "visited" && !followed.has(node));
    const replaced = parted.filter((node) => node.source === "site" && likenessOf(graph, node));
    if (replaced.length > 0) standIns ??= await findStandIns(run, replaced, sitePages);
    for (const node of parted) {
      if (!targetFails(graph, node) && !standIns?.has(likenessOf(graph, node))) continue;
      followed.add(node);
      walk.follow(node, node.copyLinks ?? "");
    }
  } while (walk.queued > 0 && !walk.stopped);

  if (walk.stopped) return;
  for (const node of graph.filter(
    (other) => other.source === "site" && other.hops === 0 && !graph.destination(other),
  )) {
    run.pages.fail(node, `it redirects in a loop, or more than the limit of ${LIMITS.redirects} times`);
  }
  if (graph.count((node) => node.failed && node.progress === "visited") > 0) await walk.checkEntrance();
}
