// One run, from its start URLs to its report.

import { isADayLater } from "../freshness/guard.js";
import type { Mode } from "../freshness/request.js";
import type { LastFullRun } from "../freshness/schedule.js";
import { BY_OWNER } from "../store/locks.js";
import { applyScope } from "./apply-scope.js";
import type { Run } from "./context.js";
import { describeObstacle, type Entrance, enter, enterStored } from "./entrance.js";
import { updateInlinks } from "./inlinks.js";
import type { Conclusion, Job, Tools } from "./job.js";
import { Lane } from "./lane.js";
import { settleLosses } from "./losses.js";
import { learnNotFound } from "./not-found.js";
import { listRoots } from "./plugins/roots.js";
import { reconcile } from "./reconcile.js";
import { aftermath, countChanges, type Progress, type RunReport, summarize } from "./report.js";
import { revisit } from "./revisit.js";
import { lookAgain } from "./second-look.js";
import { readSitemaps } from "./sitemaps.js";
import { runOnline } from "./start-run.js";
import { Walk } from "./walk.js";

export interface CrawlJob extends Job {
  mode: Mode;
  force: boolean;
  onProgress?: ((progress: Progress) => void) | undefined;
}

const PROGRESS_MS = 250;
/** After so many pages, the memory of the threads that read them is worth having back at once. */
const LARGE_RUN_PAGES = 1_000;
const STOPPED: Conclusion = {
  outcome: "incomplete",
  message: "Stopped before the end. Nothing was swept; the next run resumes.",
};

/** A site that has refused every run for a day may have gone private, so its pages leave search. */
function watchRefusals(run: Run, { observed, obstacles }: Entrance): void {
  const { ledger, graph, pages, startedAt } = run;
  if (observed.size > 0) ledger.memory.refusedSince = undefined;
  if (observed.size > 0 || obstacles.length === 0 || obstacles.some(({ kind }) => kind !== "refused")) return;
  ledger.memory.refusedSince ??= startedAt;
  if (!isADayLater(ledger.memory.refusedSince, startedAt)) return;
  for (const node of graph.filter(({ copy }) => copy)) {
    pages.hold(node, "gone", "the site has refused the crawler for a day, and may have gone private", startedAt);
  }
}

/** Whether a run that cannot enter the site has failed, or has learnt something of a site that it knows. */
function outcomeOfObstacles({ obstacles, starts }: Entrance, sitePages: number): Conclusion["outcome"] {
  const learnt = sitePages > 0 && obstacles.some(({ kind }) => kind !== "down" && kind !== "missing");
  return starts.length > 0 || learnt ? "incomplete" : "failed";
}

/** Finds out whether the site is there, and brings what is stored of it in line with the settings. */
async function begin(run: Run): Promise<Entrance> {
  const { ledger, settings, fetcher, plugins, mode } = run;
  const markPrivate = (): void => {
    const confidential = fetcher.reachedPrivateAddress || plugins.has("request") || plugins.has("documents");
    ledger.private = !settings.public && (ledger.private || confidential);
  };
  markPrivate();
  ledger.memory.adjustsResults = plugins.has("results");
  ledger.memory.pluginSignature = plugins.abilities.signature;
  if (mode === "full") ledger.memory.interruptedAt ??= run.startedAt;
  applyScope(run);
  const entrance = await (mode === "none" ? enterStored(run) : enter(run));
  if (run.signal.aborted || mode === "none") return entrance;
  markPrivate();
  ledger.memory.publicOrigins = fetcher.publicOrigins;
  applyScope(run);
  watchRefusals(run, entrance);
  for (const { start, reason } of entrance.obstacles) {
    run.pages.update(start, { failed: true, progress: "visited", reason });
  }
  return entrance;
}

async function crawlSite(run: Run, { onProgress, dryRun }: CrawlJob, bell: EventTarget): Promise<Conclusion> {
  const { graph, settings, signal, fetcher, mode } = run;
  const sitePages = graph.count((node) => node.before);
  if (mode !== "none" && (sitePages === 0 || run.force)) run.pool.warm();
  const entrance = await begin(run);
  if (signal.aborted) return STOPPED;
  const obstacles = entrance.obstacles.map(describeObstacle);
  if (mode !== "none") obstacles.push(...(await listRoots(run)));
  // Notifications are taken throughout, except while the run decides what to remove.
  const lane = dryRun || mode === "none" || entrance.starts.length === 0 ? null : new Lane(run, bell);
  const withLane = (work: () => Promise<unknown>): Promise<unknown> => (lane ? lane.during(work) : work());
  if (entrance.observed.size > 0) {
    await withLane(() => Promise.all([readSitemaps(run), run.isFirst && learnNotFound(run, entrance.observed)]));
  }
  const outcome = outcomeOfObstacles(entrance, sitePages);

  const walk = new Walk(run, entrance);
  const showProgress = async (): Promise<void> => {
    const { visited, queued } = walk;
    onProgress?.({ site: settings.name, visited, queued, ...fetcher.totals, ...run.ledger.tally });
  };
  // A listener's fault must not end the run, or its process.
  const ticker = setInterval(() => showProgress().catch(() => clearInterval(ticker)), PROGRESS_MS);
  try {
    await withLane(async () => {
      if (mode === "adaptive") await revisit(run, walk);
      await lookAgain(run, walk, sitePages);
    });
    walk.end();
    if (walk.halted) obstacles.push(walk.halted);
    if (run.plugins.broken) obstacles.push(`The run was cut short: ${run.plugins.broken}.`);
    const complete = obstacles.length === 0;
    if (signal.aborted) return STOPPED;
    run.trust.conclude();
    const linked = await settleLosses(run, { complete, sweeps: complete && mode === "full", sitePages });
    if (!run.plugins.broken) await reconcile(run);
    if (run.ledger.tally.added + run.ledger.tally.updated > LARGE_RUN_PAGES) run.pool.rest();
    await withLane(() => updateInlinks(run, linked));
    if (signal.aborted) return STOPPED;
  } finally {
    clearInterval(ticker);
  }
  if (mode === "full") run.ledger.memory.interruptedAt = undefined;
  const traps = [...run.traps.values()];
  if (obstacles.length === 0) {
    if (mode === "full" || mode === "minimal") run.ledger.memory.rendered = settings.render;
    const message = summarize(graph, countChanges(graph), traps, settings.render);
    return { outcome: "complete", message, ...(traps.length > 0 && { traps }) };
  }
  return { outcome, message: [...obstacles, ...aftermath(graph, settings.name)].join(" ") };
}

/** Leaves in the site's memory what the schedule goes by. */
async function timed(run: Run, work: () => Promise<Conclusion>): Promise<Conclusion> {
  const { memory } = run.ledger;
  const { startedAt, mode } = run;
  if (mode === "full") memory.lastFull = { startedAt };
  let ending: LastFullRun["ending"] = "troubled";
  try {
    const conclusion = await work();
    if (conclusion.outcome === "complete") ending = "complete";
    return conclusion;
  } finally {
    if (run.signal.aborted && ending !== "complete") ending = run.signal.reason === BY_OWNER ? BY_OWNER : "interrupted";
    if (mode === "full") memory.lastFull = { startedAt, endedAt: run.now(), ending };
    if (mode === "full" && ending === "complete") memory.completeAt = startedAt;
    if (mode === "adaptive") {
      memory.credit = { requests: run.budget - run.fetcher.totals.requests, at: startedAt };
      memory.adaptiveMs = run.now() - startedAt;
    }
  }
}

export function crawl(tools: Tools, job: CrawlJob): Promise<RunReport> {
  return runOnline(tools, job, job.mode, job.force, (run) => timed(run, () => crawlSite(run, job, tools.bell)));
}
