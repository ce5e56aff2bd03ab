// One run, from its start URLs to its report.
import { createFetcher } from "../fetch/fetcher.js";
import { DAY_MS } from "../freshness/guard.js";
import { originOf } from "../site/url.js";
import type { Run, Workspace } from "./context.js";
import { describeObstacle, type Entrance, enter } from "./entrance.js";
import { updateInlinks } from "./inlinks.js";
import { type Conclusion, type Job, runJob, type Tools } from "./job.js";
import { settleLosses } from "./losses.js";
import { applyScope } from "./reach.js";
import { reconcile } from "./reconcile.js";
import { countChanges, type Progress, type RunReport, summarize } from "./report.js";
import { RobotsByOrigin } from "./robots.js";
import { lookAgain } from "./second-look.js";
import { Walk } from "./walk.js";

export interface CrawlJob extends Job {
  force: boolean;
  onProgress?: ((progress: Progress) => void) | undefined;
}

const PROGRESS_MS = 250;
const STOPPED: Conclusion = {
  outcome: "incomplete",
  message: "Stopped before the end. Nothing was swept; the next run resumes.",
};

export function startRun(space: Workspace, force: boolean): Run {
  const { settings, signal, ledger } = space;
  const startOrigins = settings.startUrls.map(originOf);
  const { interruptedAt, publicOrigins = [] } = ledger.memory;
  const fetcher = createFetcher({
    startOrigins,
    publicOrigins: force ? [] : publicOrigins,
    concurrency: settings.concurrency,
    signal,
  });
  const robots = new RobotsByOrigin(fetcher);
  return { ...space, fetcher, robots, force, interruptedAt, entrance: new Set(), notModified: 0 };
}

/** A site that has refused every run for a day may have gone private, so its pages leave search. */
function watchRefusals(run: Run, { observed, obstacles }: Entrance): void {
  const { ledger, graph, pages, startedAt } = run;
  if (observed.size > 0) ledger.memory.refusedSince = undefined;
  if (observed.size > 0 || !obstacles.every(({ kind }) => kind === "refused")) return;
  ledger.memory.refusedSince ??= startedAt;
  if (startedAt - ledger.memory.refusedSince < DAY_MS) return;
  for (const node of graph.filter(({ copy }) => copy)) {
    pages.hold(node, "gone", "the site has refused the crawler for a day, and may have gone private", startedAt);
  }
}

/** Whether a run that cannot enter the site has failed, or has learnt something of a site that it knows. */
function outcomeOfObstacles({ obstacles, observed }: Entrance, sitePages: number): Conclusion["outcome"] {
  const learnt = sitePages > 0 && obstacles.some(({ kind }) => kind !== "down" && kind !== "missing");
  return observed.size > 0 || learnt ? "incomplete" : "failed";
}

async function crawlSite(run: Run, job: CrawlJob): Promise<Conclusion> {
  const { graph, ledger, settings, signal, fetcher } = run;
  const sitePages = graph.filter((node) => node.before).length;
  if (sitePages === 0 || job.force) run.pool.warm();
  ledger.memory.interruptedAt ??= run.startedAt;

  applyScope(run);
  const entrance = await enter(run);
  if (signal.aborted) return STOPPED;
  ledger.private = !settings.public && (ledger.private || fetcher.reachedPrivateAddress);
  ledger.memory.publicOrigins = fetcher.publicOrigins;
  applyScope(run);
  watchRefusals(run, entrance);
  for (const { start, reason } of entrance.obstacles) {
    run.pages.update(start, { failed: true, progress: "visited", reason });
  }
  const obstacles = entrance.obstacles.map(describeObstacle);
  const outcome = outcomeOfObstacles(entrance, sitePages);

  const walk = new Walk(run, entrance.observed);
  const progress = (): Progress => {
    return {
      site: settings.name,
      visited: walk.visited,
      queued: walk.queued,
      ...fetcher.totals,
      ...countChanges(graph),
    };
  };
  const ticker = job.onProgress && setInterval(() => job.onProgress?.(progress()), PROGRESS_MS);
  try {
    await lookAgain(run, walk, sitePages);
    if (walk.halted) obstacles.push(walk.halted);
    const complete = obstacles.length === 0;
    if (signal.aborted) return STOPPED;
    const linked = await settleLosses(run, { complete, sweeps: complete, sitePages });
    await reconcile(run);
    await updateInlinks(run, linked);
    if (signal.aborted) return STOPPED;
  } finally {
    clearInterval(ticker);
  }
  ledger.memory.interruptedAt = undefined;
  if (obstacles.length === 0) return { outcome: "complete", message: summarize(graph, countChanges(graph)) };
  return { outcome, message: `${obstacles.join(" ")}${sitePages > 0 ? " Nothing was swept." : ""}` };
}

export function crawl(tools: Tools, job: CrawlJob): Promise<RunReport> {
  return runJob(tools, job, async (space, traffic) => {
    const run = startRun(space, job.force);
    try {
      return await crawlSite(run, job);
    } finally {
      Object.assign(traffic, run.fetcher.totals, { notModified: run.notModified });
      await run.fetcher.close();
    }
  });
}
