import { originOf } from "../site/url.js";
import type { Cookies } from "./cookies.js";
import { redirectTarget } from "./redirect.js";
import type { Answer, Failure, Fetch } from "./types.js";

/** The answer sets a cookie and sends the visitor back to the same URL. */
export function isCookieCheck(url: string, result: Answer | Failure): result is Answer {
  return result.kind === "answer" && result.headers["set-cookie"] !== undefined && redirectTarget(url, result) === url;
}

/** Returns cookies to the origins that insist on it. All others get none, and so show every visitor's pages. */
export function passingCookieChecks(fetch: Fetch): Fetch {
  const jars = new Map<string, Cookies>();
  return async (request) => {
    const { url } = request;
    const known = jars.size > 0 ? jars.get(originOf(url)) : undefined;
    const result = await (known ? known.send(fetch, request) : fetch(request));
    if (!isCookieCheck(url, result)) return result;
    const { Cookies } = await import("./cookies.js");
    const jar = jars.get(originOf(url)) ?? new Cookies();
    jars.set(originOf(url), jar);
    jar.keep(url, result.headers["set-cookie"]);
    return jar.send(fetch, request);
  };
}
