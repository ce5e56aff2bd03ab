import { unpackIds } from "../freshness/packed-ids.js";
import { TrapWatch } from "../freshness/traps.js";
import { LIMITS } from "../limits.js";
import { absorb, needsRefresh, refreshExtraction } from "./absorb.js";
import type { Run } from "./context.js";
import { describeObstacle, type Entrance, enter } from "./entrance.js";
import { type Node, rootDepthOf } from "./graph.js";
import { observe } from "./not-found.js";
import { barrier, type Observation, planFor } from "./observe.js";
import { exclusionOf } from "./reach.js";
import { guessTemplate } from "./repeats.js";
import { learnFrom } from "./revisit.js";
import { hasChanged, verify } from "./verify.js";

/** Beyond the requests in flight, this many pages may be waiting to be retried or extracted. Each may hold a body. */
const SPARE_VISITS = 10;
/** After this many bad answers in a row, the start URLs are asked whether the whole site has gone. */
const BAD_STREAK = 24;
const REPORTED_OF_A_KIND = 4;
/** A first crawl guesses early, and again as it gets to know more than one corner of the site. */
const TEMPLATE_GUESS_PAGES = [25, 50, 100, 200, 400, 800, 1_600, 3_200];

/** The frontier: follows links breadth first, visiting each URL once. */
export class Walk {
  /** Why the walk gave up, if it did. */
  halted: string | null = null;
  visited = 0;
  /** Answered 404, 401 or 403, and will be asked once more before that costs anything. */
  readonly doubted = new Set<Node>();
  readonly #run: Run;
  readonly #observed: Map<Node, Observation>;
  #trapWatch = new TrapWatch();
  #queue: Node[] = [];
  #head = 0;
  #badStreak = 0;

  constructor(run: Run, { starts, observed }: Entrance) {
    this.#run = run;
    this.#observed = observed;
    for (const node of starts) this.enqueue(node);
    // When no start URL answers, the site is out, and only a source's documents can be had.
    const roots = run.graph.filter(({ listed, supplier }) => listed && (starts.length > 0 || supplier === "source"));
    for (const node of roots.filter((root) => root.progress === "unseen" || run.notified.has(root))) {
      node.distance = rootDepthOf(node);
      if (node.supplier) this.#admit(node, null);
      else node.progress = "visited";
    }
    for (const node of roots.filter(({ verdict }) => verdict === "sitemap")) this.follow(node, node.links);
  }

  get queued(): number {
    return this.#queue.length - this.#head;
  }

  get stopped(): boolean {
    return this.halted !== null || this.#run.plugins.broken !== null || this.#run.signal.aborted;
  }

  /** Visits until the frontier is empty or the walk is stopped. */
  drain(): Promise<void> {
    const limit = this.#run.settings.concurrency + SPARE_VISITS;
    return new Promise((resolve, reject) => {
      let active = 0;
      let failure: { error: unknown } | undefined;
      const done = (): void => {
        active--;
        fill();
      };
      const failed = (error: unknown): void => {
        failure ??= { error };
        done();
      };
      const fill = (): void => {
        for (; active < limit && this.queued > 0 && !this.stopped && !failure; active++) {
          this.#visit(this.#queue[this.#head++] as Node).then(done, failed);
        }
        if (active > 0) return;
        this.#queue = this.#queue.slice(this.#head);
        this.#head = 0;
        if (failure) reject(failure.error);
        else resolve();
      };
      fill();
    });
  }

  /** Puts the targets of some of a visited URL's links on the frontier. Gives those that are new to this run. */
  follow(from: Node, links: string): string[] {
    const discovered: string[] = [];
    // Pages answer out of order, so a shorter way to a visited page can turn up; its links are then followed again.
    const sources: [Node, string][] = [[from, links]];
    for (const [source, packed] of sources) {
      const isRedirect = source.verdict === "redirect" && packed === source.links;
      const distance = source.distance + (isRedirect ? 0 : 1);
      if (isRedirect && source.hops >= LIMITS.redirects) continue;
      for (const id of unpackIds(packed)) {
        const node = this.#run.graph.get(id);
        if (!node || distance >= node.distance) continue;
        node.distance = distance;
        node.foundOn = source.id;
        node.hops = isRedirect ? source.hops + 1 : 0;
        if (node.progress === "unseen") {
          if (this.#admit(node, source)) discovered.push(node.url);
        } else if (node.progress !== "visited" || this.doubted.has(node)) continue;
        else if (node.source === "store" && planFor(this.#run, node).action !== "from-store") this.enqueue(node);
        else if (node.verdict !== "sitemap-index") sources.push([node, node.links]);
      }
    }
    return discovered;
  }

  /** Acts on an answer, and goes on from it. */
  async conclude(node: Node, seen: Observation | null): Promise<void> {
    const run = this.#run;
    if (seen && seen.kind !== "failure" && seen.kind !== "vetoed") learnFrom(run, node, hasChanged(run, node, seen));
    if (seen) await absorb(run, node, seen);
    if (seen?.kind === "not-modified" && needsRefresh(run, node)) await refreshExtraction(run, node);
    node.progress = "visited";
    const discovered = this.follow(node, node.links);
    this.#trapWatch.visited({
      url: node.url,
      gist: node.gist,
      fingerprint: node.fingerprint,
      discovered,
      foundOn: run.graph.get(node.foundOn)?.url,
    });
    if (node.failed && node.copyLinks) this.follow(node, node.copyLinks);
  }

  /** Lets go of what it has noted of each page, which the rest of the run has no use for. */
  end(): void {
    this.#trapWatch = new TrapWatch();
  }

  /** Halts the walk unless the start URLs still answer. */
  async checkEntrance(): Promise<void> {
    if (this.#run.mode === "none") return;
    const [obstacle] = (await enter(this.#run)).obstacles.filter(({ start }) => start.source === "site");
    if (obstacle && !this.#run.signal.aborted) this.halted ??= describeObstacle(obstacle);
  }

  #admit(node: Node, source: Node | null): boolean {
    const { pages } = this.#run;
    if (node.depth === null) pages.update(node, { parent: source?.id ?? null, depth: node.distance });
    const exclusion = exclusionOf(this.#run, node, node.distance);
    if (!exclusion) this.enqueue(node);
    else if (!node.verdict) pages.update(node, { exclusion, reason: exclusion });
    return !exclusion;
  }

  /** Judged when its turn comes, by all that the run has seen until then. What has once been fetched is no trap. */
  #isTrap(node: Node): boolean {
    const foundOn = this.#run.graph.get(node.foundOn);
    const trap =
      !node.verdict && foundOn && !foundOn.listed && this.#trapWatch.judge(node, foundOn.url, this.#run.now());
    if (!trap) return false;
    const exclusion = `it is part of a trap (${trap.kind}), which the exclude pattern ${trap.exclude} would end`;
    this.#run.pages.update(node, { exclusion, reason: exclusion, progress: "visited" });
    const ofKind = [...this.#run.traps.values()].filter(({ kind }) => kind === trap.kind);
    if (!this.#run.traps.has(trap.exclude) && ofKind.length < REPORTED_OF_A_KIND)
      this.#run.traps.set(trap.exclude, { ...trap, example: node.url });
    return true;
  }

  enqueue(node: Node): void {
    if (node.exclusion) this.#run.pages.update(node, { exclusion: null });
    node.progress = "queued";
    this.#queue.push(node);
  }

  async #visit(node: Node): Promise<void> {
    const run = this.#run;
    if (this.#isTrap(node)) return;
    const backlog = run.ledger.backlog;
    if (backlog) await backlog;
    if (run.beingNotified.has(node)) await run.beingNotified.get(node);
    const { fetchSequence } = node;
    const given = run.notified.has(node) ? null : (this.#observed.get(node) ?? (await this.#look(node)));
    this.#observed.delete(node);
    const verified = given && (await verify(run, node, given));
    if (run.beingNotified.has(node)) await run.beingNotified.get(node);
    // An answer that a notification has overtaken is older than what the record has.
    const seen = node.fetchSequence === fetchSequence ? verified : null;
    if (run.signal.aborted) return;
    this.visited++;
    if (run.isFirst && TEMPLATE_GUESS_PAGES.includes(this.visited)) await guessTemplate(run);

    const isAbsent = seen?.kind === "missing" || seen?.kind === "refused";
    const isDoubted = isAbsent && (node.copy !== null || node.links !== "");
    if (isDoubted) {
      this.doubted.add(node);
      node.progress = "visited";
    } else await this.conclude(node, seen);

    this.#badStreak = isDoubted || seen?.kind === "refused" || seen?.kind === "failure" ? this.#badStreak + 1 : 0;
    if (this.#badStreak > 0 && this.#badStreak % BAD_STREAK === 0) await this.checkEntrance();
  }

  /** Null when the stored record is taken as it is. */
  async #look(node: Node): Promise<Observation | null> {
    const run = this.#run;
    // First, so that a download is compared with a copy that was read in the same way.
    if (needsRefresh(run, node)) await refreshExtraction(run, node);
    const plan = planFor(run, node);
    if (plan.action !== "from-store") return observe(run, node, plan.action === "conditional");
    const barred = await barrier(run, node);
    if (barred && barred.kind !== "failure") return barred;
    node.source = "store";
    if (plan.reason) run.pages.update(node, { reason: plan.reason });
    return null;
  }
}
