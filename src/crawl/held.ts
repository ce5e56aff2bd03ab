// The two ways out for held pages besides a crawl: the owner approves, or they turn out to be back.

import { unpackIds } from "../freshness/packed-ids.js";
import { plural } from "../plural.js";
import { originOf } from "../site/url.js";
import type { Run } from "./context.js";
import type { Node } from "./graph.js";
import { type Job, runJob, type Tools } from "./job.js";
import { carryOut, withoutHoldNote } from "./losses.js";
import { observe } from "./not-found.js";
import { reconcile } from "./reconcile.js";
import { countChanges, type RunReport } from "./report.js";
import { runOnline } from "./start-run.js";

const SAMPLE_PAGES = 3;

export function approve(tools: Tools, job: Job): Promise<RunReport> {
  return runJob(tools, job, async (space) => {
    const { held } = countChanges(space.graph);
    for (const node of space.graph.nodes()) {
      if (node.hold) carryOut(space, node, node.hold, `${withoutHoldNote(node.reason)}; approved`);
    }
    await reconcile(space);
    return { outcome: "complete", message: held > 0 ? `Approved ${plural(held, "held page")}.` : "Nothing is held." };
  });
}

async function isBack(run: Run, held: Node): Promise<boolean> {
  // An unlinked page never stopped answering: it is back when the page that had the link has changed its links.
  let node = held;
  for (const seen = new Set<Node>(); node.hold === "unlinked" && !seen.has(node); ) {
    seen.add(node);
    node = run.graph.get(node.parent ?? 0) ?? node;
  }
  await run.robots.load(originOf(node.url));
  const seen = await observe(run, node, false);
  if (seen.kind !== "read") return false;
  if (held.hold === "unlinked") return (seen.links?.urls.length ?? 0) > unpackIds(node.links).length;
  return seen.content !== null && (held.hold === "gone" || seen.content.fingerprint !== node.fingerprint);
}

/** Asks for a few of the held pages, and changes nothing. True if a crawl would now release some. */
export async function heldPagesAreBack(tools: Tools, job: Job): Promise<boolean> {
  let back = false;
  await runOnline(tools, { ...job, dryRun: true }, "full", false, async (run) => {
    const held = run.graph.filter((node) => node.hold && node.supplier !== "source");
    for (let tries = 0; tries < SAMPLE_PAGES && held.length > 0 && !back; tries++) {
      const [node] = held.splice(Math.floor(Math.random() * held.length), 1);
      back = node !== undefined && (await isBack(run, node));
    }
    return { outcome: "complete", message: "" };
  });
  return back;
}
