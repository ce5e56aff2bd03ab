// Acting on what was observed: the table of what becomes of a URL, up to the decisions that wait for the run's end.
import { judgeEdit } from "../extract/template.js";
import { EMPTY, NO_VALIDATORS } from "../freshness/record.js";
import { waiver } from "../freshness/request.js";
import { refreshedValidators, validatorsOf } from "../freshness/validators.js";
import type { Body, Slot } from "../store/bodies.js";
import type { Run, Workspace } from "./context.js";
import type { Node } from "./graph.js";
import { headersToKeep, interpret, isStale, type Observation, type Read, signatureOf } from "./observe.js";
import type { PageContent } from "./read-page.js";

/** `believes`: an edit is taken at once, however doubtful. */
export async function absorb(run: Run, node: Node, seen: Observation, believes = false): Promise<void> {
  const { pages } = run;
  switch (seen.kind) {
    case "failure":
      return pages.fail(node, seen.reason);
    case "vetoed":
      return pages.exclude(node, seen.reason);
    case "not-modified": {
      const sign = node.supplier === "source" ? "its version is the same" : "HTTP 304";
      pages.update(node, refreshedValidators(node, seen.headers));
      return pages.checked(node, node.indexed && !node.staged ? `it is unchanged (${sign})` : node.reason);
    }
    case "read":
      return absorbDownload(run, node, seen, believes);
    case "redirect":
      pages.setAbsent(node, "redirect", seen.target);
      return pages.checked(node, seen.reason);
    default:
      pages.setAbsent(node, seen.kind);
      pages.checked(node, seen.reason);
      if (seen.kind === "unreadable") pages.update(node, { signature: signatureOf(run, node) });
      else hide(run, node);
  }
}

/** What the site withdraws leaves search at once. Whether it is erased is decided when the run ends. */
function hide({ pages, startedAt }: Workspace, node: Node): void {
  if (node.copy) pages.hold(node, "gone", node.reason, startedAt);
}

/** Takes all of a reading but its content. */
function takeReading(space: Workspace, node: Node, { content, links, noindexHint }: Read): void {
  const { pages } = space;
  if (!content) pages.partFromCopy(node);
  if (links) pages.setLinks(node, links);
  const verdict = content ? "page" : "noindex";
  const signature = signatureOf(space, node);
  pages.update(node, { verdict, fingerprint: content?.fingerprint ?? null, signature, ...content?.traits });
  if (content) return;
  pages.dropStaged(node);
  pages.update(node, { reason: `it is marked noindex${noindexHint ? ` (${noindexHint.replace(/\.$/, "")})` : ""}` });
  hide(space, node);
}

function likenessOf(content: PageContent): string {
  return content.hasText ? content.fingerprint : EMPTY;
}

async function absorbDownload(run: Run, node: Node, read: Read, believes: boolean): Promise<void> {
  const { pages } = run;
  const { fetchSequence } = node;
  const { content, headers } = read;
  const differs = content !== null && node.copy !== null && content.fingerprint !== node.copy;
  const overruled = run.force || run.notified.has(node) || node.hold || node.staged || isStale(run, node);
  const download = { lastModified: headers["last-modified"], size: content?.size ?? 0 };
  const waived = differs && !overruled ? waiver(node, download, run.settings.reindex, run.now()) : null;
  const edit =
    differs &&
    !waived &&
    !believes &&
    judgeEdit(await run.session.blocks(node.id, "copy"), content.blocks, new Map(run.ledger.memory.template));
  const waits = edit === "doubtful" || edit === "emptied";

  if (node.fetchSequence !== fetchSequence) return;

  // No await from here on: validators must commit together with the content that they stand for.
  pages.checked(node, node.indexed ? `its content is unchanged${run.trust.remark(node)}` : node.reason);
  if (waits) pages.partFromCopy(node);
  takeReading(run, node, read);
  const robotsHeader = headers["x-robots-tag"] ?? null;
  // A 304 would hide the change that was waived, and would not show that a noindex header has been taken away.
  const validators = waived || (robotsHeader && !content) ? NO_VALIDATORS : validatorsOf(headers);
  pages.update(node, { ...validators, robotsHeader, verifiedAt: waived ? node.verifiedAt : run.now() });
  if (!content?.compressed) return;

  const body = { headers: headersToKeep(headers), blocks: content.blocks, compressed: content.compressed };
  if (waived) pages.update(node, { reason: `it has changed, but is not reindexed: ${waived}`, copyLinks: null });
  else if (waits) pages.stage(node, edit === "emptied" ? EMPTY : likenessOf(content), body);
  else pages.adopt(node, content, body, differs ? "its content changed" : node.copy ? "it is back" : "it is new");
}

/** Extracts a stored body again. Null, with the failure noted, if that gives no page. */
export async function readStored(space: Workspace, node: Node, slot: Slot): Promise<{ read: Read; body: Body } | null> {
  const { fetchSequence } = node;
  const body = await space.session.body(node.id, slot);
  const download =
    body && ({ kind: "download", headers: body.headers, bytes: body.compressed, compressed: true } as const);
  const seen = download && (await interpret(space, node, download));
  // A notification has overtaken it.
  if (node.fetchSequence !== fetchSequence) return null;
  if (body && seen?.kind === "read")
    return { read: seen, body: { ...body, blocks: seen.content?.blocks ?? body.blocks } };
  space.pages.fail(node, `its stored copy cannot be read: ${seen && "reason" in seen ? seen.reason : "it is missing"}`);
  if (seen?.kind !== "failure") space.pages.update(node, NO_VALIDATORS);
  return null;
}

export function needsRefresh(space: Workspace, node: Node): boolean {
  return node.verdict === "page" && node.copy !== null && isStale(space, node);
}

/** Brings a stored page up to date with the extractor and the settings. That is the owner's doing, so nothing guards it. */
export async function refreshExtraction(space: Workspace, node: Node): Promise<void> {
  const stored = await readStored(space, node, node.staged ? "staged" : "copy");
  if (!stored) return;
  const { read, body } = stored;
  const { hold, heldSince, reason } = node;
  space.ledger.memory.templateStale = true;
  if (node.failed && node.progress !== "visited") space.pages.update(node, { failed: false });
  takeReading(space, node, read);
  if (!read.content) return;
  if (node.staged) return space.pages.stage(node, node.staged === EMPTY ? EMPTY : likenessOf(read.content), body);
  const changed = read.content.fingerprint !== node.copy;
  space.pages.adopt(
    node,
    read.content,
    changed ? body : null,
    "the settings, the plug-ins or what the site repeats changed",
  );
  if (hold) space.pages.hold(node, hold, reason, heldSince ?? space.startedAt);
}

/** Lets a new version that nothing holds back take the place of the old. */
export async function promote(space: Workspace, node: Node): Promise<void> {
  const stored = await readStored(space, node, "staged");
  if (!stored) return;
  await space.graph.fetchUrls(stored.read.links?.urls ?? []);
  takeReading(space, node, stored.read);
  const { content } = stored.read;
  if (content?.fingerprint === node.indexed)
    space.pages.update(node, { reason: "only what the site repeats has changed" });
  if (content) space.pages.adopt(node, content, stored.body, "its content changed");
}
