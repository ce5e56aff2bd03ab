import { normalizeUrl } from "../site/url.js";
import type { Answer, Failure, FetchRequest } from "./types.js";

/** Where the answer to a request for `url` redirects to, if it does. */
export function redirectTarget(url: string, result: Answer | Failure): string | null {
  if (result.kind === "failure" || result.status < 300 || result.status >= 400 || result.status === 304) return null;
  return result.headers.location === undefined ? null : normalizeUrl(result.headers.location, url);
}

/** The request that a browser makes next. Only 307 and 308 repeat a POST (RFC 9110 §15.4). */
export function redirected(request: FetchRequest, status: number, url: string): FetchRequest {
  const { post, ...rest } = request;
  return post && status >= 307 ? { ...rest, post, url } : { ...rest, url };
}
