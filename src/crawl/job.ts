// The frame of any work on a site: the lock, the store, and a report whatever happens.

import { setTimeout } from "node:timers/promises";
import { messageOf } from "../errors.js";
import type { SiteSettings } from "../site/settings.js";
import type { Session } from "../store/session.js";
import type { Purpose, Store } from "../store/store.js";
import type { Workspace } from "./context.js";
import { scopeOf } from "./entrance.js";
import { Graph } from "./graph.js";
import { Ledger } from "./ledger.js";
import { Pages } from "./pages.js";
import type { PluginEvent } from "./plugins/chain.js";
import { PluginEvents } from "./plugins/events.js";
import { PluginHost } from "./plugins/host.js";
import type { ReadPool } from "./read-pool.js";
import { countChanges, listChanges, NO_COUNTS, type RunReport, unsearchable } from "./report.js";

const STOPPED_PATIENCE_MS = 3_000;

export interface Tools {
  store: Store;
  pool: ReadPool;
  now: () => number;
  /** Gets an event, named after the site, when this process has queued notifications for it. */
  bell: EventTarget;
}

export interface Job extends Purpose {
  settings: SiteSettings;
  fromConfig: boolean;
  dryRun: boolean;
  signal: AbortSignal;
}

export type Conclusion = Pick<RunReport, "outcome" | "message" | "traps">;

/** Counted by the work as it goes, so that a report has them even if it throws. */
export type Traffic = Pick<RunReport, "requests" | "notModified" | "bytes">;

export type Work = (space: Workspace, traffic: Traffic) => Promise<Conclusion>;

function openWorkspace(tools: Tools, job: Job, session: Session, startedAt: number): [Workspace, PluginEvents] {
  const { pool, now } = tools;
  const { settings } = job;
  const broken = new AbortController();
  const plugins = new PluginHost(settings);
  const events = new PluginEvents(plugins);
  const ledger = new Ledger(session, {
    committed: (batch) => job.dryRun || events.committed(batch),
    failed: (error) => broken.abort(error),
  });
  const graph = new Graph(session, (node) => ledger.save(node));
  const pages = new Pages(graph, ledger, now);
  const signal = AbortSignal.any([job.signal, session.signal, broken.signal]);
  const scope = scopeOf(settings, ledger.memory);
  return [
    { settings, session, graph, ledger, pages, pool, plugins, scope, signal, beingNotified: new Map(), startedAt, now },
    events,
  ];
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

  const opening = await (job.dryRun ? store.beginDry(job) : store.begin(job, job, startedAt)).catch(failure);
  if ("outcome" in opening) return report(opening);
  if ("heldBy" in opening) return report({ outcome: "locked", message: `The site is busy with ${opening.heldBy}.` });

  const { session } = opening;
  const [space, events] = openWorkspace(tools, job, session, startedAt);
  let result: RunReport;
  try {
    await Promise.all([job.brief ? space.graph.loadOnDemand() : space.graph.load(), space.plugins.load()]);
    const conclusion = await work(space, traffic);
    await space.ledger.flush();
    const counts = countChanges(space.graph);
    if (!space.signal.aborted && !job.brief) await session.tidy(counts.removed);
    const delay = job.dryRun || job.brief ? null : await untilSearchable(store, session.site.id, job.signal);
    result = report({ ...conclusion, ...unsearchable(conclusion, delay) }, counts);
  } catch (error) {
    // What was noted before the error is whole, and worth keeping. If the store is the cause, this fails too.
    await space.ledger.flush().catch(messageOf);
    result = report(failure(error), { ...NO_COUNTS, ...space.ledger.tally });
  }
  const problems =
    result.outcome === "complete" || job.signal.aborted || session.signal.aborted ? [] : [result.message];
  if (!job.dryRun) {
    events.tell([...problems.map((message): PluginEvent => ["error", { url: null, message }]), ["finished", result]]);
    problems.push(...(await events.failures()));
  }
  await space.plugins.close();
  try {
    await session.end(
      result,
      problems.map((message) => ({ url: null, message, at: now() })),
      now(),
    );
  } catch (error) {
    if (result.outcome !== "failed") result = { ...result, ...failure(error) };
  }
  return job.dryRun ? { ...result, changes: listChanges(space.graph) } : result;
}

/** A run that was stopped waits for its pages too, but not through an outage of the index. */
function untilSearchable(store: Store, siteId: number, { aborted }: AbortSignal): Promise<string | null> {
  const waiting = store.searchable(siteId);
  return aborted ? Promise.race([waiting, setTimeout(STOPPED_PATIENCE_MS, null, { ref: false })]) : waiting;
}
