import { parseHttpDate } from "./http-date.js";

export interface RequestFacts {
  method: string;
  /** Takes a lower-case name. */
  header(name: string): string | undefined;
}

export interface Validators {
  etag?: string;
  /** Whole seconds, in milliseconds. It may lie in the future. */
  modifiedMs?: number;
}

/** A list member. A tag may hold commas, so the list cannot simply be split. */
const ENTITY_TAG = /(?:^|,)[ \t]*(W\/)?"([^"]*)"[ \t]*(?=,|$)/g;
/** Apache appends the content coding to the tags that pass through it. */
const CODING_SUFFIX = /-(?:gzip|br|deflate|zstd)$/;

export const isRead = (method: string) => method === "GET" || method === "HEAD";

/** RFC 9110 §8.8.3.2. */
export function listsTag(list: string | undefined, etag: string | undefined, comparison: "weak" | "strong"): boolean {
  if (list === undefined || etag === undefined) return false;
  const weak = etag.startsWith("W/");
  if (weak && comparison === "strong") return false;
  if (list === etag) return true;
  const ours = etag.slice(weak ? 3 : 1, -1);
  for (const [, weakMark, theirs = ""] of list.matchAll(ENTITY_TAG)) {
    if (weakMark && comparison === "strong") continue;
    if (theirs === ours || theirs.replace(CODING_SUFFIX, "") === ours) return true;
  }
  return false;
}

/**
 * RFC 9110 §13.2.2: the status that replaces a 2xx, if any. `current` is null when the resource does not exist.
 * The request's Cache-Control is addressed to caches and plays no part; `fetch` sends no-cache with every condition.
 */
export function evaluate(request: RequestFacts, current: Validators | null, nowMs: number): 304 | 412 | undefined {
  const { method } = request;
  if (method === "OPTIONS" || method === "TRACE" || method === "CONNECT") return undefined;
  const modifiedMs = current?.modifiedMs;
  const matches = (list: string, comparison: "weak" | "strong") =>
    current !== null && (list === "*" || listsTag(list, current.etag, comparison));

  const ifMatch = request.header("if-match");
  if (ifMatch !== undefined) {
    if (!matches(ifMatch, "strong")) return 412;
  } else if (modifiedMs !== undefined) {
    const limitMs = parseHttpDate(request.header("if-unmodified-since")) ?? Infinity;
    if (Math.min(modifiedMs, wholeSeconds(nowMs)) > limitMs) return 412;
  }

  const ifNoneMatch = request.header("if-none-match");
  if (ifNoneMatch !== undefined) {
    if (!matches(ifNoneMatch, "weak")) return undefined;
    return isRead(method) ? 304 : 412;
  }
  if (modifiedMs === undefined || !isRead(method)) return undefined;
  // A future date is compared as it is: the clamped one that the client holds says nothing about its copy.
  return modifiedMs <= (parseHttpDate(request.header("if-modified-since")) ?? -Infinity) ? 304 : undefined;
}

export function wholeSeconds(ms: number): number {
  return Math.floor(ms / 1000) * 1000;
}
