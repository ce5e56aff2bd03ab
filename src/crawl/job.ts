// The frame of any work on a site: the lock, the store, and a report whatever happens.
import { messageOf } from "../errors.js";
import type { SiteSettings } from "../site/settings.js";
import type { Session } from "../store/session.js";
import type { Store } from "../store/store.js";
import type { Workspace } from "./context.js";
import { scopeOf } from "./entrance.js";
import { Graph } from "./graph.js";
import { Ledger } from "./ledger.js";
import { Pages } from "./pages.js";
import type { ReadPool } from "./read-pool.js";
import { countChanges, listChanges, NO_COUNTS, type Outcome, type RunReport } from "./report.js";

export interface Tools {
  store: Store;
  pool: ReadPool;
  now: () => number;
}

export interface Job {
  settings: SiteSettings;
  fromConfig: boolean;
  mode: string;
  dryRun: boolean;
  signal: AbortSignal;
}

export interface Conclusion {
  outcome: Outcome;
  message: string;
}

/** Counted by the work as it goes, so that a report has them even if it throws. */
export type Traffic = Pick<RunReport, "requests" | "notModified" | "bytes">;

type Work = (space: Workspace, traffic: Traffic) => Promise<Conclusion>;

function openWorkspace({ pool, now }: Tools, job: Job, session: Session, startedAt: number): Workspace {
  const broken = new AbortController();
  const ledger = new Ledger(session, (error) => broken.abort(error));
  const graph = new Graph((node) => ledger.save(node));
  const { settings } = job;
  const signal = AbortSignal.any([job.signal, broken.signal]);
  const scope = scopeOf(settings, ledger.memory);
  return {
    settings,
    session,
    graph,
    ledger,
    pages: new Pages(graph, ledger, now),
    pool,
    scope,
    signal,
    startedAt,
    now,
  };
}

function failure(error: unknown): Conclusion {
  return { outcome: "failed", message: `The run failed: ${messageOf(error)}.` };
}

/** Never throws. */
export async function runJob(tools: Tools, job: Job, work: Work): Promise<RunReport> {
  const { store, now } = tools;
  const startedAt = now();
  const clock = performance.now();
  const traffic: Traffic = { requests: 0, notModified: 0, bytes: 0 };
  const report = (conclusion: Conclusion, counts = NO_COUNTS): RunReport => {
    const durationMs = Math.round(performance.now() - clock);
    return { site: job.settings.name, mode: job.mode, ...conclusion, ...traffic, ...counts, durationMs };
  };

  const opening = await (job.dryRun ? store.beginDry(job) : store.begin(job, job.mode, startedAt)).catch(failure);
  if ("outcome" in opening) return report(opening);
  if ("heldBy" in opening) return report({ outcome: "locked", message: `The site is busy with ${opening.heldBy}.` });

  const { session } = opening;
  const space = openWorkspace(tools, job, session, startedAt);
  let result: RunReport;
  try {
    await space.graph.load(session);
    const conclusion = await work(space, traffic);
    await space.ledger.flush();
    const counts = countChanges(space.graph);
    if (!space.signal.aborted) await session.tidy(counts.removed);
    result = report(conclusion, counts);
  } catch (error) {
    // What was noted before the error is whole, and worth keeping. If the store is the cause, this fails too.
    await space.ledger.flush().catch(messageOf);
    result = report(failure(error));
  }
  const isError = result.outcome !== "complete" && !job.signal.aborted;
  try {
    await session.end(result, isError ? { url: null, message: result.message, at: now() } : null, now());
  } catch (error) {
    if (result.outcome !== "failed") result = { ...result, ...failure(error) };
  }
  return job.dryRun ? { ...result, changes: listChanges(space.graph) } : result;
}
