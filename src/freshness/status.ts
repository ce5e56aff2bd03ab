import type { Answer } from "../fetch/types.js";
import { normalizeUrl } from "../site/url.js";

export type StatusMeaning =
  | { kind: "content" }
  | { kind: "not-modified" }
  | { kind: "redirect"; target: string; reason: string }
  | { kind: "missing" | "refused" | "withdrawn"; reason: string }
  | { kind: "failure"; reason: string };

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const ABSENCES: Record<number, "missing" | "refused" | "withdrawn"> = {
  401: "refused",
  403: "refused",
  404: "missing",
  410: "withdrawn",
  451: "withdrawn",
};

/** The status decides first. Whatever is not a clear verdict is a failure, which costs no page. */
export function meaningOf(url: string, { status, headers }: Answer): StatusMeaning {
  if (status === 304) return { kind: "not-modified" };
  if (status === 200 || status === 203) return { kind: "content" };
  const said = `HTTP ${status}`;
  if (!REDIRECTS.has(status)) return { kind: ABSENCES[status] ?? "failure", reason: `it answers ${said}` };
  const target = headers.location && normalizeUrl(headers.location, url);
  return target
    ? { kind: "redirect", target, reason: `it redirects to ${target} (HTTP ${status})` }
    : { kind: "failure", reason: `it answers ${said} without a web address to go to` };
}
