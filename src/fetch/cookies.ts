import { Cookie, CookieJar } from "tough-cookie";
import type { Answer, Failure, Fetch, FetchRequest } from "./types.js";

/** The cookies of one visitor. Whoever holds it decides which origins it is used for. */
export class Cookies {
  readonly #jar = new CookieJar(undefined, { looseMode: true });

  keep(url: string, setCookie: string | undefined): void {
    for (const line of setCookie?.split("\n") ?? []) {
      const cookie = Cookie.parse(line, { loose: true });
      if (!cookie) continue;
      // What came over https never goes back in the clear, whether or not the site said Secure.
      cookie.secure ||= url.startsWith("https:");
      this.#jar.setCookieSync(cookie, url, { ignoreError: true });
    }
  }

  /** Sends the request with these cookies, which replace its own of the same names, and keeps those of the answer. */
  async send(fetch: Fetch, request: FetchRequest): Promise<Answer | Failure> {
    const { url, headers } = request;
    const kept = this.#jar.getCookiesSync(url);
    const own = headers?.cookie?.split(/;\s*/).filter((pair) => !kept.some(({ key }) => pair.startsWith(`${key}=`)));
    const cookie = [...kept.map((each) => each.cookieString()), ...(own ?? [])].join("; ");
    const result = await fetch(cookie ? { ...request, headers: { ...headers, cookie } } : request);
    if (result.kind === "answer") this.keep(url, result.headers["set-cookie"]);
    return result;
  }
}
