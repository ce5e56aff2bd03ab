// Acting on what was observed: the table of what becomes of a URL, up to the decisions that wait for the run's end.
import { isPlainEdit } from "../freshness/guard.js";
import { EMPTY, NO_VALIDATORS } from "../freshness/record.js";
import { refreshedValidators, validatorsOf } from "../freshness/validators.js";
import type { Body, Slot } from "../store/bodies.js";
import type { Workspace } from "./context.js";
import type { Node } from "./graph.js";
import { followOnly, headersToKeep, interpret, type Observation, type Read, signatureOf } from "./observe.js";

export async function absorb(space: Workspace, node: Node, seen: Observation): Promise<void> {
  const { pages } = space;
  switch (seen.kind) {
    case "failure":
      pages.fail(node, seen.reason);
      return;
    case "not-modified":
      pages.update(node, refreshedValidators(node, seen.headers));
      pages.checked(node, node.indexed && !node.staged ? "it is unchanged (HTTP 304)" : node.reason);
      return;
    case "read":
      return absorbRead(space, node, seen, null);
    case "redirect":
      pages.setAbsent(node, "redirect", seen.target);
      pages.checked(node, seen.reason);
      return;
    default:
      pages.setAbsent(node, seen.kind);
      pages.checked(node, seen.reason);
      if (seen.kind !== "unreadable") hide(space, node);
  }
}

/** What the site withdraws leaves search at once. Whether it is erased is decided when the run ends. */
function hide({ pages, startedAt }: Workspace, node: Node): void {
  if (node.copy) pages.hold(node, "gone", node.reason, startedAt);
}

/** `cached` is the stored body that was read, or null for a download. */
async function absorbRead(space: Workspace, node: Node, read: Read, cached: Body | null): Promise<void> {
  const { pages, session } = space;
  const { content, links, headers } = read;
  const differs = content !== null && node.copy !== null && content.fingerprint !== node.copy;
  const waits = differs && !isPlainEdit(await session.blocks(node.id, "copy"), content.blocks);

  // No await from here on: validators must commit together with the content that they stand for.
  const wasStaged = node.staged !== null;
  if (waits || !content) pages.partFromCopy(node);
  if (!content) pages.dropStaged(node);
  if (links) pages.setLinks(node, links);
  pages.update(node, {
    verdict: content ? "page" : "noindex",
    fingerprint: content?.fingerprint ?? null,
    signature: signatureOf(space, node),
  });
  if (!cached) {
    const robotsHeader = headers["x-robots-tag"] ?? null;
    // A 304 would not show that the header has been taken away.
    pages.update(node, { ...(robotsHeader && !content ? NO_VALIDATORS : validatorsOf(headers)), robotsHeader });
    pages.checked(node, node.indexed ? "its content is unchanged" : node.reason);
  }
  if (!content) {
    const excluded = followOnly(space, node);
    pages.update(node, { reason: excluded ? `only its links are followed: ${excluded}` : "it is marked noindex" });
    return hide(space, node);
  }
  const compressed = content.compressed ?? cached?.compressed ?? new Uint8Array();
  const body = { headers: headersToKeep(headers), blocks: content.blocks, compressed };
  if (waits) {
    pages.stage(node, content.hasText ? content.fingerprint : EMPTY, body);
    pages.update(node, { reason: "it has changed altogether; the end of the run decides whether to believe it" });
  } else {
    const sameBody = cached && !wasStaged && !differs;
    pages.adopt(
      node,
      content,
      sameBody ? null : body,
      differs ? "its content changed" : node.copy ? "it is back" : "it is new",
    );
  }
}

/** Extracts a stored body again. Null, with the failure noted, if that gives no page. */
export async function readStored(space: Workspace, node: Node, slot: Slot): Promise<{ read: Read; body: Body } | null> {
  const body = await space.session.body(node.id, slot);
  const seen =
    body &&
    (await interpret(space, node, {
      kind: "download",
      headers: body.headers,
      bytes: body.compressed,
      compressed: true,
    }));
  if (body && seen?.kind === "read") return { read: seen, body };
  space.pages.fail(node, `its stored copy cannot be read: ${seen && "reason" in seen ? seen.reason : "it is missing"}`);
  space.pages.update(node, NO_VALIDATORS);
  return null;
}

/** Brings a page that was not downloaded up to date with the extractor and the settings. */
export async function refreshExtraction(space: Workspace, node: Node): Promise<void> {
  const stored = await readStored(space, node, node.staged ? "staged" : "copy");
  if (stored) await absorbRead(space, node, stored.read, stored.body);
}

export function isStale(space: Workspace, node: Node): boolean {
  return node.verdict === "page" && node.signature !== signatureOf(space, node);
}
