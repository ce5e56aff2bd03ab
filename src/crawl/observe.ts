// Finding out what a URL holds, without yet acting on it.
import { messageOf } from "../errors.js";
import { EXTRACTOR_VERSION, isReadable, mediaTypeOf } from "../extract/formats.js";
import { digest } from "../extract/hash.js";
import type { ResponseHeaders } from "../fetch/types.js";
import { planRequest, type RequestPlan } from "../freshness/request.js";
import { meaningOf } from "../freshness/status.js";
import { conditionalHeaders, doubtAbout304 } from "../freshness/validators.js";
import type { Scope } from "../site/scope.js";
import type { Run, Workspace } from "./context.js";
import type { Node } from "./graph.js";
import type { Reading } from "./read-page.js";

export type Absence = { kind: "missing" | "refused" | "withdrawn" | "disallowed" | "unreadable"; reason: string };

type Bodiless =
  | Absence
  | { kind: "failure"; reason: string }
  | { kind: "redirect"; target: string; reason: string }
  | { kind: "not-modified"; headers: ResponseHeaders };

export type Download = { kind: "download"; headers: ResponseHeaders; bytes: Uint8Array; compressed: boolean };
export type Read = Extract<Reading, { kind: "read" }> & { headers: ResponseHeaders };
export type Reply = Bodiless | Download;
export type Observation = Bodiless | Read;

const signatures = new WeakMap<Scope, string>();

/** Why only the URL's links are wanted, or null if its text is too. A start URL is requested even when out of scope. */
export function followOnly({ scope }: Workspace, node: Node): string | null {
  return node.distance === 0 || node.verdict === "noindex" ? scope.excludes(node.url) : null;
}

/** Stands for everything but the bytes that decides what is read from a page. */
export function signatureOf(space: Workspace, node: Node): string {
  const signature = signatures.get(space.scope) ?? digest(`${EXTRACTOR_VERSION} ${space.scope.origins}`).slice(0, 8);
  signatures.set(space.scope, signature);
  return followOnly(space, node) ? `${signature} links` : signature;
}

export function planFor(run: Run, node: Node): RequestPlan {
  const { force, interruptedAt } = run;
  const signature = signatureOf(run, node);
  return planRequest(node, { force, interruptedAt, signature, isStart: run.entrance.has(node), now: run.now() });
}

function wantsBody(headers: ResponseHeaders): boolean {
  return isReadable(headers["content-type"]);
}

/** Asks the site, robots.txt allowing. A 304 that cannot be believed is followed by a plain request. */
export async function request(run: Run, node: Node, conditional: boolean): Promise<Reply> {
  const { url } = node;
  const ruling = run.robots.ruling(url);
  if (ruling) return ruling;
  const validators = conditional ? conditionalHeaders(node) : null;
  const answer = await run.fetcher.fetch({ url, headers: validators ?? {}, wantsBody });
  if (answer.kind === "failure") return { kind: "failure", reason: answer.message };
  const { headers, body } = answer;
  const meaning = meaningOf(url, answer);
  switch (meaning.kind) {
    case "not-modified":
      if (!validators) return { kind: "failure", reason: "it answers 304 to a request that was not conditional" };
      run.notModified++;
      return doubtAbout304(node, headers) ? request(run, node, false) : { kind: "not-modified", headers };
    case "content":
      if (body) return { kind: "download", headers, bytes: body, compressed: false };
      return { kind: "unreadable", reason: `its type, ${mediaTypeOf(headers["content-type"])}, is not indexed` };
    default:
      return meaning;
  }
}

/** Extracts a download in a worker thread. Any other reply is already all there is to know. */
export async function interpret(space: Workspace, node: Node, reply: Reply): Promise<Observation> {
  if (reply.kind !== "download") return reply;
  const { headers, bytes, compressed } = reply;
  try {
    const reading = await space.pool.read({
      url: node.url,
      headers: headersToKeep(headers),
      bytes,
      compressed,
      origins: space.scope.origins,
      followOnly: followOnly(space, node) !== null,
      knownLinksHash: node.linksHash,
      indexed: node.indexed,
    });
    return reading.kind === "read" ? { ...reading, headers } : { kind: "refused", reason: "it is a sign-in page" };
  } catch (error) {
    return { kind: "failure", reason: messageOf(error) };
  }
}

export async function observe(run: Run, node: Node, conditional: boolean): Promise<Observation> {
  return interpret(run, node, await request(run, node, conditional));
}

/** The headers that bear on how a body is read. No others are stored: they may hold cookies. */
export function headersToKeep(headers: ResponseHeaders): ResponseHeaders {
  return { "content-type": headers["content-type"], "x-robots-tag": headers["x-robots-tag"] };
}
