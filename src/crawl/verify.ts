// Holds an answer against what is known of the server, before the run acts on it.
import { isSampled } from "../freshness/request.js";
import type { Run } from "./context.js";
import type { Node } from "./graph.js";
import { observe } from "./not-found.js";
import { isStale, type Observation, type Read } from "./observe.js";

export function hasChanged(run: Run, node: Node, seen: Observation): boolean {
  if (seen.kind !== "read")
    return ["missing", "withdrawn", "redirect"].includes(seen.kind) && seen.kind !== node.verdict;
  return !isStale(run, node) && (seen.links !== null || (seen.content?.fingerprint ?? null) !== node.fingerprint);
}

async function differsOnlyInEtag({ session }: Run, node: Node, { headers, content }: Read): Promise<boolean> {
  const sameDate = node.lastModified === headers["last-modified"] && node.modifiedSince === null;
  if (!sameDate || !node.etag || node.etag === headers.etag || !content?.compressed) return false;
  const stored = await session.body(node.id, "copy");
  return stored !== null && Buffer.compare(stored.compressed, content.compressed) === 0;
}

/** The answer to act on: the one given, or a download if it was a 304 whose turn in the rolling sample has come. */
export async function verify(run: Run, node: Node, seen: Observation): Promise<Observation> {
  const { trust } = run;
  if (run.documents.has(node) || !node.verdict) return seen;
  if (seen.kind === "read") {
    if (hasChanged(run, node, seen)) await trust.tryOldValidators(node);
    else if (await differsOnlyInEtag(run, node, seen)) trust.noteUnstableEtag(node);
  }
  if (seen.kind !== "not-modified" || run.mode !== "full") return seen;
  const download = isSampled(node, run.now()) ? await observe(run, node, false) : null;
  if (!download || download.kind === "failure") {
    trust.believe(node);
    return seen;
  }
  if (hasChanged(run, node, download)) trust.catch(node, "frozen");
  return download;
}
