// Fetching notified URLs at once. The same code serves in the middle of a run and in a brief job of its own, where the
// graph holds only the records that it asks for.
import { unpackIds } from "../freshness/packed-ids.js";
import { repeatingPath } from "../freshness/traps.js";
import type { Notice } from "../store/notifications.js";
import { absorb } from "./absorb.js";
import type { Run } from "./context.js";
import { enter } from "./entrance.js";
import { type Node, ROOT_DEPTH } from "./graph.js";
import { settleSome } from "./losses.js";
import { observe } from "./not-found.js";
import type { Observation } from "./observe.js";
import { inParallel } from "./parallel.js";
import { exclusionOf } from "./reach.js";
import { reconcileSome } from "./reconcile.js";
import { learnFrom } from "./revisit.js";

/** So few pages cannot trip the guard, so their edits are believed at once. */
const SMALL_BATCH = 10;
/** New pages beyond this many for one batch wait for the next run. */
const MOST_FOLLOWED = 200;
const TRIES = 8;
const FIRST_RETRY_MS = 2_000;

function retryAt({ tries }: Notice, now: number): number | null {
  return tries + 1 < TRIES ? now + FIRST_RETRY_MS * 4 ** tries : null;
}

class Round {
  readonly touched = new Set<Node>();
  readonly #run: Run;
  readonly #believes: boolean;
  #siteAnswers: Promise<boolean> | undefined;

  constructor(run: Run, believes: boolean) {
    this.#run = run;
    this.#believes = believes;
  }

  async fetch(node: Node): Promise<void> {
    const run = this.#run;
    const { graph, pages } = run;
    // From here on, an answer that the walk is still waiting for is out of date.
    pages.update(node, { fetchSequence: node.fetchSequence + 1, exclusion: null });
    run.notified.add(node);
    this.touched.add(node);
    const work = (async (): Promise<void> => {
      const seen = await this.#confirmed(node);
      if (run.signal.aborted) return;
      const urls = seen.kind === "redirect" ? [seen.target] : seen.kind === "read" ? seen.links?.urls : undefined;
      await graph.fetchUrls(urls ?? []);
      if (seen.kind === "read") learnFrom(run, node, seen.content?.fingerprint !== node.fingerprint);
      await absorb(run, node, seen, this.#believes);
      if (node.progress === "unseen") node.progress = "visited";
    })();
    run.beingNotified.set(node, work);
    await work.finally(() => run.beingNotified.delete(node));
  }

  /** The pages behind this one's links that have never been fetched. */
  async newlyLinked(node: Node): Promise<Node[]> {
    const run = this.#run;
    const ids = node.failed ? [] : unpackIds(node.links);
    await run.graph.fetchIds(ids);
    const depth = (node.depth ?? ROOT_DEPTH) + (node.verdict === "redirect" ? 0 : 1);
    return ids.flatMap((id) => {
      const target = run.graph.get(id);
      const isNew = target && !target.verdict && target.progress === "unseen" && !this.touched.has(target);
      if (!isNew || exclusionOf(run, target, depth) || repeatingPath(target.url)) return [];
      run.pages.update(target, { depth, parent: node.id });
      return [target];
    });
  }

  /** As in any run, a 404 or a refusal costs a page only if it is repeated while the start URLs answer. */
  async #confirmed(node: Node): Promise<Observation> {
    const run = this.#run;
    const isAbsent = ({ kind }: Observation): boolean => kind === "missing" || kind === "refused";
    const first = await observe(run, node, false);
    if (!isAbsent(first) || !node.copy) return first;
    this.#siteAnswers ??= enter(run).then(({ obstacles }) => obstacles.length === 0);
    const [second, answers] = await Promise.all([observe(run, node, false), this.#siteAnswers]);
    return answers || !isAbsent(second)
      ? second
      : { kind: "failure", reason: "it is not there, but nor is the start URL" };
  }
}

/** Works through one batch of the queue. */
export async function takeNotices(run: Run, notices: readonly Notice[]): Promise<void> {
  const { graph, pages, ledger, settings, signal } = run;
  ledger.hurry();
  await graph.fetchUrls(notices.map(({ url }) => url));
  const round = new Round(run, notices.length <= SMALL_BATCH);

  let level = notices.flatMap(({ url }) => {
    const node = graph.intern(url);
    const exclusion = node.depth === 0 ? null : exclusionOf(run, node, 0);
    if (exclusion && !node.copy) pages.update(node, { exclusion, reason: exclusion });
    if (exclusion || node.supplier === "source" || (node.listed && !node.supplier)) return [];
    const isLinked = node.depth !== null && !node.exclusion && node.hold !== "unlinked" && !node.spared;
    if (!isLinked) pages.update(node, { supplier: "notified", listed: true, depth: ROOT_DEPTH });
    return [node];
  });
  for (let room = MOST_FOLLOWED; level.length > 0 && !signal.aborted; ) {
    await inParallel(level, settings.concurrency * 2, signal, (node) => round.fetch(node));
    const next = new Set((await Promise.all(level.map((node) => round.newlyLinked(node)))).flat());
    level = [...next].slice(0, room);
    room -= level.length;
    // What has been fetched need not wait for what it links to.
    if (level.length > 0) void ledger.flush();
  }
  if (signal.aborted) return;

  const touched = [...round.touched];
  settleSome(run, touched);
  await reconcileSome(run, touched);
  for (const notice of notices) {
    const node = graph.intern(notice.url);
    const failed = round.touched.has(node) && (graph.destination(node) ?? node).failed;
    ledger.notice({ ...notice, retryAt: failed ? retryAt(notice, run.now()) : null });
  }
  await ledger.flush();
}
