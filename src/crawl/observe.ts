// Finding out what a URL holds, without yet acting on it.

import { messageOf } from "../errors.js";
import { decompress } from "../extract/compress.js";
import { EXTRACTOR_VERSION, isReadable, mediaTypeOf, SUPPLIED_TYPE } from "../extract/formats.js";
import { digest } from "../extract/hash.js";
import type { Extraction } from "../extract/types.js";
import type { ResponseHeaders } from "../fetch/types.js";
import { planRequest, type RequestPlan } from "../freshness/request.js";
import { meaningOf } from "../freshness/status.js";
import { doubtAbout304 } from "../freshness/validators.js";
import { patternFinder } from "../site/pattern.js";
import type { Scope } from "../site/scope.js";
import { pathOf, withoutParameters } from "../site/url.js";
import type { Run, Workspace } from "./context.js";
import type { Node } from "./graph.js";
import type { Listed } from "./plugins/chain.js";
import { outOfScope } from "./reach.js";
import type { Reading, ReadJob, ReadRules } from "./read-page.js";

type Bodiless =
  | { kind: "missing" | "refused" | "withdrawn" | "disallowed" | "unreadable"; reason: string }
  | { kind: "failure"; reason: string }
  | { kind: "vetoed"; reason: string }
  | { kind: "redirect"; target: string; reason: string }
  | { kind: "not-modified"; headers: ResponseHeaders };

export type Download = { kind: "download"; headers: ResponseHeaders; bytes: Uint8Array; compressed: boolean };
export type Read = Extract<Reading, { kind: "read" }> & { headers: ResponseHeaders };
export type Reply = Bodiless | Download;
export type Observation = Bodiless | Read;

interface Derived {
  rules: ReadRules;
  signature: string;
  followOnlyPattern: (path: string) => string | undefined;
}

const derived = new WeakMap<Scope, Derived>();

function derive({ scope, plugins, settings }: Workspace): Derived {
  let found = derived.get(scope);
  if (!found) {
    const { extract, ignoreRobots, ignoreParameters } = settings;
    const rules = { origins: scope.origins, extract, ignoreRobots, ignoreParameters };
    const signature = digest(JSON.stringify([EXTRACTOR_VERSION, rules, plugins.abilities.signature])).slice(0, 8);
    found = { rules, signature, followOnlyPattern: patternFinder(settings.followOnly) };
    derived.set(scope, found);
  }
  return found;
}

/** Why only the URL's links are wanted, or null if its text is too. A start URL is requested even when out of scope. */
function followOnly(space: Workspace, node: Node): string | null {
  const pattern = space.settings.followOnly.length > 0 && derive(space).followOnlyPattern(pathOf(node.url));
  const cause = pattern
    ? `it matches the followOnly pattern ${pattern}`
    : (node.distance === 0 || node.depth === 0) && outOfScope(space, node);
  return cause ? `only its links are followed: ${cause}` : null;
}

/** Stands for everything but the bytes and the site's template that decides what is read from a page. */
export function signatureOf(space: Workspace, node: Node): string {
  const { signature } = derive(space);
  return followOnly(space, node) ? `${signature} links` : signature;
}

export function isStale(space: Workspace, node: Node): boolean {
  return node.signature !== null && node.signature !== signatureOf(space, node);
}

export function planFor(run: Run, node: Node): RequestPlan {
  const { mode, force, interruptedAt } = run;
  const { distance } = node;
  // Its source could not be listed, and its URL is not to be requested.
  if (node.supplier === "source" && node.listed && !run.documents.has(node)) return { action: "from-store" };
  // The cached bytes of a page that was not rendered say nothing of what its scripts build.
  const unrendered = run.settings.render && !run.ledger.memory.rendered;
  if (unrendered && (mode === "full" || mode === "minimal")) return { action: "unconditional" };
  const rules = run.settings.reindex;
  const isNew = mode === "adaptive" && !node.verdict && !node.failed && run.fetcher.totals.requests < run.budget;
  const due = run.due.get(node) ?? (isNew || run.entrance.has(node) ? "conditional" : undefined);
  return planRequest(node, {
    mode,
    force,
    rules,
    distance,
    due,
    interruptedAt,
    stale: isStale(run, node),
    now: run.now(),
  });
}

/** What keeps the URL from being requested: a plug-in, or robots.txt. */
export async function barrier(run: Run, node: Node): Promise<Bodiless | null> {
  try {
    const veto = run.plugins.has("allowUrl") && !run.entrance.has(node) && (await run.plugins.call("veto", [node.url]));
    if (veto) return { kind: "vetoed", reason: veto };
  } catch (error) {
    return { kind: "failure", reason: messageOf(error) };
  }
  return node.supplier === "source" && node.listed ? null : run.robots.ruling(node.url);
}

/** A source's document, dressed as a response so that all the rest treats it as one. */
async function askSource({ plugins }: Run, node: Node, ref: Listed, conditional: boolean): Promise<Reply> {
  const etag = `"${digest(`${plugins.abilities.signature} ${ref.version}`)}"`;
  if (conditional && node.etag === etag) return { kind: "not-modified", headers: {} };
  try {
    const document = await plugins.call("document", [ref]);
    if (!document) return { kind: "withdrawn", reason: "its source says that it is gone" };
    const headers = { etag, "content-type": SUPPLIED_TYPE };
    return { kind: "download", headers, bytes: new TextEncoder().encode(JSON.stringify(document)), compressed: false };
  } catch (error) {
    return { kind: "failure", reason: messageOf(error) };
  }
}

async function askSite(run: Run, node: Node, conditional: boolean, url = node.url): Promise<Reply> {
  const validators = conditional ? run.trust.headersFor(node) : null;
  const wantsBody = ({ "content-type": type }: ResponseHeaders): boolean =>
    isReadable(type, url) || hasParser(run, type);
  const answer = await run.fetcher.fetch({
    url,
    headers: validators ?? {},
    wantsBody,
    urgent: run.beingNotified.has(node),
  });
  if (answer.kind === "failure") return { kind: "failure", reason: answer.message };
  const { headers, body } = answer;
  const meaning = meaningOf(url, answer);
  switch (meaning.kind) {
    case "not-modified":
      if (!validators) return { kind: "failure", reason: "it answers 304 to a request that was not conditional" };
      run.notModified++;
      return doubtAbout304(node, headers) ? askSite(run, node, false, url) : { kind: "not-modified", headers };
    case "content":
      if (body) return { kind: "download", headers, bytes: body, compressed: false };
      return { kind: "unreadable", reason: `its type, ${mediaTypeOf(headers["content-type"])}, is not indexed` };
    case "redirect": {
      const target = withoutParameters(meaning.target, run.settings.ignoreParameters) ?? meaning.target;
      // A server that hands out a session in the URL is followed there once; the page keeps its plain URL.
      const spelled = URL.parse(headers.location ?? "", url)?.href.split("#", 1)[0] ?? url;
      return target === url && spelled !== url ? askSite(run, node, false, spelled) : { ...meaning, target };
    }
    default:
      return meaning;
  }
}

export async function request(run: Run, node: Node, conditional: boolean): Promise<Reply> {
  const ref = run.documents.get(node);
  return (await barrier(run, node)) ?? (ref ? askSource(run, node, ref, conditional) : askSite(run, node, conditional));
}

function hasParser({ plugins }: Workspace, contentType: string | undefined): boolean {
  return plugins.abilities.mediaTypes.includes(mediaTypeOf(contentType));
}

/** Plug-ins come between extraction and the rest, so with them a page goes to a worker twice. */
async function read(space: Workspace, job: ReadJob): Promise<Reading> {
  const { pool, plugins } = space;
  const type = job.headers["content-type"] ?? "";
  const edits = plugins.has("links") || plugins.has("page");
  let extraction: Extraction | undefined;
  if (hasParser(space, type)) {
    const bytes = job.compressed ? await decompress(job.bytes) : job.bytes;
    extraction = await plugins.call("parse", [new Uint8Array(bytes), job.url, type]);
  } else if (edits) extraction = await pool.run("extract", job);
  if (extraction && edits) extraction = await plugins.call("edit", [job.url, extraction]);
  return pool.run("read", { ...job, extraction });
}

/** Extracts a download in a worker thread. Any other reply is already all there is to know. */
export async function interpret(space: Workspace, node: Node, reply: Reply): Promise<Observation> {
  if (reply.kind !== "download") return reply;
  const { headers, bytes, compressed } = reply;
  try {
    const reading = await read(space, {
      url: node.url,
      headers: headersToKeep(headers),
      bytes,
      compressed,
      rules: derive(space).rules,
      template: space.ledger.memory.template ?? [],
      followOnly: followOnly(space, node),
      knownLinksHash: node.linksHash,
      indexed: node.indexed,
      urgent: space.beingNotified.has(node),
    });
    return reading.kind === "read" ? { ...reading, headers } : reading;
  } catch (error) {
    return { kind: "failure", reason: messageOf(error) };
  }
}

/** The headers that bear on how a body is read. No others are stored: they may hold cookies. */
export function headersToKeep(headers: ResponseHeaders): ResponseHeaders {
  const { link, refresh } = headers;
  return { "content-type": headers["content-type"], "x-robots-tag": headers["x-robots-tag"], link, refresh };
}
