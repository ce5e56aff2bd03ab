// An adaptive run's requests: first what the sitemaps announce, then what has most likely changed.
import {
  afterChange,
  afterOutcome,
  chooseRevisits,
  judgeLastmod,
  lastmodMoved,
  UNTRIED,
} from "../freshness/adaptive.js";
import { DAY_MS } from "../freshness/guard.js";
import type { Run } from "./context.js";
import type { Node } from "./graph.js";

interface Frontier {
  enqueue(node: Node): void;
  drain(): Promise<void>;
  readonly stopped: boolean;
}

/** Announcements are followed in growing batches, so that a sitemap which cries wolf costs only the first. */
const FIRST_BATCH = 16;

/** Notes what a request found, in any mode. Call it before the record takes the answer. */
export function learnFrom(run: Run, node: Node, changed: boolean): void {
  const { pages, ledger } = run;
  const now = run.now();
  if (node.verdict && changed) pages.update(node, afterChange(node, now));
  else if (node.watchedSince === null) pages.update(node, { watchedSince: now });
  // A notified page is fetched before its sitemap is, which says nothing of the sitemap.
  if (node.lastmod === null || run.notified.has(node)) return;
  if (node.verdict && node.lastmodSeen !== null) {
    ledger.memory.lastmod = afterOutcome(ledger.memory.lastmod ?? UNTRIED, lastmodMoved(node), changed);
  }
  if (node.lastmodSeen !== node.lastmod) pages.update(node, { lastmodSeen: node.lastmod });
}

function requestsLeft({ budget, fetcher }: Run): number {
  return budget - fetcher.totals.requests;
}

export async function revisit(run: Run, walk: Frontier): Promise<void> {
  const { graph, ledger, settings, startedAt } = run;
  const { memory } = ledger;
  const isIdle = (node: Node): boolean => node.source === "store" && node.verdict !== null;
  const visit = async (nodes: Node[], action: "conditional" | "unconditional"): Promise<void> => {
    for (const node of nodes) {
      run.due.set(node, action);
      walk.enqueue(node);
    }
    await walk.drain();
  };

  await walk.drain();
  const announced = graph
    .filter((node) => isIdle(node) && lastmodMoved(node))
    .sort((a, b) => (b.lastmod ?? 0) - (a.lastmod ?? 0));
  for (let size = FIRST_BATCH; announced.length > 0 && !walk.stopped; size *= 2) {
    const room = Math.min(size, Math.floor(requestsLeft(run)));
    if (room <= 0 || judgeLastmod(memory.lastmod ?? UNTRIED) === "always moves") break;
    await visit(announced.splice(0, room), "unconditional");
  }
  const delisted = [...run.delisted].filter((node) => node.copy && node.source !== "site" && !node.exclusion);
  await visit(delisted.slice(0, Math.max(0, requestsLeft(run))), "conditional");

  // Guesses get only the budget of the time since the last run. What is saved up is for what is announced or new.
  const sinceMs = startedAt - Math.max(memory.credit?.at ?? 0, memory.lastFull?.startedAt ?? 0);
  const earned = (settings.adaptive.requestsPerDay * sinceMs) / DAY_MS;
  const pages = graph.filter((node) => isIdle(node) && (node.verdict === "page" || node.verdict === "noindex"));
  await visit(
    chooseRevisits(pages, Math.min(earned, requestsLeft(run)), memory.lastmod ?? UNTRIED, run.now()),
    "conditional",
  );
}
