import { isPage } from "../freshness/record.js";
import type { Trap } from "../freshness/traps.js";
import { groupBy } from "../group-by.js";
import { plural } from "../plural.js";
import type { Graph, Node } from "./graph.js";

export type Outcome = "complete" | "incomplete" | "failed" | "locked";

export interface PageChange {
  change: "added" | "updated" | "removed" | "held";
  url: string;
  reason: string;
}

export interface Counts {
  added: number;
  updated: number;
  unchanged: number;
  removed: number;
  held: number;
  /** URLs that failed. A dead link is no failure. */
  errors: number;
}

export interface ReportedTrap extends Trap {
  example: string;
}

export interface RunReport extends Counts {
  site: string;
  mode: string;
  outcome: Outcome;
  message: string;
  requests: number;
  notModified: number;
  bytes: number;
  durationMs: number;
  /** Only when the run stopped at any. */
  traps?: ReportedTrap[];
  /** Only of a dry run: what it would do. */
  changes?: PageChange[];
}

/** Writes so far. Unlike a report's counts, they include steps that the end of the run may undo. */
export type Tally = Pick<Counts, "added" | "updated" | "removed" | "errors">;

export interface Progress extends Tally {
  site: string;
  visited: number;
  queued: number;
  requests: number;
  bytes: number;
}

export const NO_COUNTS: Counts = { added: 0, updated: 0, unchanged: 0, removed: 0, held: 0, errors: 0 };

/** Compares the two ends of the run, so that a step which a later one undid counts for nothing. */
function changeOf(node: Node): PageChange["change"] | "unchanged" | null {
  if (!isPage(node)) return node.before === null ? null : "removed";
  if (node.hold) return "held";
  if (node.before === null) return "added";
  if (node.before !== node.copy) return "updated";
  return node.source && !node.staged && node.verdict === "page" ? "unchanged" : null;
}

export function countChanges(graph: Graph): Counts {
  const counts = { ...NO_COUNTS };
  for (const node of graph.nodes()) {
    const change = changeOf(node);
    if (change) counts[change]++;
    if (node.failed && node.progress === "visited") counts.errors++;
  }
  return counts;
}

export function listChanges(graph: Graph): PageChange[] {
  return graph.nodes().flatMap((node) => {
    const change = changeOf(node);
    return change && change !== "unchanged" ? [{ change, url: node.url, reason: node.reason }] : [];
  });
}

/** The commonest reasons among the URLs that a run came to. */
function whyNothing(graph: Graph): string {
  const met = graph.filter(({ distance, verdict }) => distance < Infinity && verdict !== "redirect");
  const groups = groupBy(met, ({ reason }) => reason);
  const commonest = [...groups].sort(([, a], [, b]) => b.length - a.length).slice(0, 3);
  const reasons = commonest.map(([reason, [first, ...others]]) => {
    return `${first.url}${others.length > 0 ? ` and ${others.length} more` : ""}: ${reason}`;
  });
  return `Nothing is indexed. ${reasons.join("; ") || "No URL is known: the site needs a start URL and a full crawl"}.`;
}

/** What a run that came to its end has to say beyond its counts. */
export function summarize(graph: Graph, { held, errors }: Counts, traps: ReportedTrap[], renders: boolean): string {
  const searchable = graph.count((node) => node.indexed);
  const notes = [searchable + held === 0 ? whyNothing(graph) : `${plural(searchable, "page")} searchable.`];
  const pages = graph.count(({ verdict }) => verdict === "page");
  const shells = graph.count(({ verdict, form }) => verdict === "page" && form === "shell");
  if (!renders && shells > 0 && shells >= pages / 2) {
    notes.push(`${plural(shells, "page")} came as an empty shell that scripts fill in: set "render: true".`);
  }
  for (const { kind, example, exclude } of traps) {
    notes.push(`Stopped at a trap (${kind}) such as ${example}: exclude "${exclude}" to end it.`);
  }
  if (errors > 0) notes.push(`${plural(errors, "URL")} failed; "freshdex status" lists them.`);
  if (held > 0) {
    const example = graph.filter((node) => node.hold && isPage(node))[0];
    notes.push(
      `${plural(held, "page")} held (${example?.url}: ${example?.reason}).`,
      'If the loss is meant, run "freshdex approve".',
    );
  }
  return notes.join(" ");
}

/** Where a run that met an obstacle leaves the site. */
export function aftermath(graph: Graph, site: string): string[] {
  if (graph.count((node) => node.verdict) === 0) {
    return [`If the URL is a mistake, "freshdex delete ${site}" forgets it.`];
  }
  const hidden = graph.count((node) => node.hold === "gone" && isPage(node));
  const note = `${plural(hidden, "page")} hidden from search until a run finds them again.`;
  return hidden > 0 ? ["Nothing was swept.", note] : ["Nothing was swept."];
}

/** Of a run that did nothing. */
export function bareReport(site: string, mode: string, outcome: Outcome, message: string): RunReport {
  return { site, mode, outcome, message, requests: 0, notModified: 0, bytes: 0, ...NO_COUNTS, durationMs: 0 };
}

/** Work is not complete until an outside engine has it. `delay` says why it does not yet. */
export function unsearchable(
  { outcome }: Pick<RunReport, "outcome">,
  delay: string | null,
): Pick<RunReport, "outcome" | "message"> | null {
  if (!delay || outcome !== "complete") return null;
  return { outcome: "incomplete", message: `The changes are stored, but not searchable yet: ${delay}.` };
}
