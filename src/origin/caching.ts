import { formatHttpDate } from "./http-date.js";

/** A response's headers. The Fetch API's `Headers` is one. */
export interface HeaderBag {
  get(name: string): string | null | undefined;
  set(name: string, value: string): unknown;
  delete(name: string): unknown;
}

/** "public" may be served from a shared cache; "anonymous" must be asked about each time. */
export type Audience = "public" | "anonymous" | "personal" | "preview";

const NOT_SHARED = /(?:^|,)\s*(?:private|no-store)\s*(?:,|$)/i;
/** What a CDN obeys in preference to Cache-Control. */
const OVERRIDES = ["expires", "cdn-cache-control", "surrogate-control"];

/** Formatting a date costs about as much as the rest of a 304, and the present second is wanted again and again. */
function dateFormatter(): (ms: number) => string {
  let [second, text] = [Number.NaN, ""];
  return (ms) => {
    if (Math.floor(ms / 1000) !== second) [second, text] = [Math.floor(ms / 1000), formatHttpDate(ms)];
    return text;
  };
}

export const formatNow = dateFormatter();
const formatExpiry = dateFormatter();

export function addVary(headers: HeaderBag, names: string): void {
  const present = headers.get("vary");
  if (!present) return void headers.set("vary", names);
  const known = present.split(",").map((name) => name.trim().toLowerCase());
  const added = names.split(",").filter((name) => !known.includes(name.trim().toLowerCase()));
  if (!known.includes("*")) headers.set("vary", [present, ...added.map((name) => name.trim())].join(", "));
}

export function keepPrivate(headers: HeaderBag, policy = "private, no-cache"): void {
  if (!NOT_SHARED.test(headers.get("cache-control") ?? "")) headers.set("cache-control", policy);
  for (const name of OVERRIDES) headers.delete(name);
}

export function forbidStoring(headers: HeaderBag): void {
  headers.delete("cache-control");
  keepPrivate(headers, "private, no-store");
}

/** Says who may keep a successful response. A policy that the site set itself stands, unless it would leak the page. */
export function setCaching(headers: HeaderBag, audience: Audience, publicSeconds: number, nowMs: number): void {
  if (audience === "preview") forbidStoring(headers);
  else if (audience === "personal" || headers.get("set-cookie")) keepPrivate(headers);
  else if (headers.get("cache-control")) return;
  // With no policy, a browser would guess a lifetime from Last-Modified and not ask at all.
  else if (audience === "anonymous") headers.set("cache-control", "no-cache");
  else {
    headers.set("cache-control", `public, max-age=${publicSeconds}`);
    headers.set("expires", formatExpiry(nowMs + publicSeconds * 1000));
    addVary(headers, "Cookie, Authorization");
  }
}
