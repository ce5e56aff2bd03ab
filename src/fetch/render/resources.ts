import { LIMITS } from "../../limits.js";
import { originOf } from "../../site/url.js";
import { redirected, redirectTarget } from "../redirect.js";
import type { Answer, Failure, Fetch, FetchRequest } from "../types.js";

/** A request that the rules forbid. Unlike a failure, it will be the same next time. */
export interface Blocked {
  kind: "blocked";
  reason: string;
}

export type Loaded = Answer | Failure | Blocked;

/** What keeps the page at `pageUrl` from loading `url`, or null. */
export type Gate = (url: string, pageUrl: string) => Promise<Blocked | Failure | null>;

const SHARED_BYTES = 64 * 1024 * 1024;

/** Loads what pages ask for. */
export class Resources {
  readonly #fetch: Fetch;
  readonly #gate: Gate;
  readonly #shared = new Map<string, Promise<Answer | Failure>>();
  #sharedBytes = 0;

  constructor(fetch: Fetch, gate: Gate) {
    this.#fetch = fetch;
    this.#gate = gate;
  }

  /** Follows redirects here, since the browser would follow them to the network. `shared` fetches once a run. */
  async load(first: FetchRequest, pageUrl: string, shared: boolean): Promise<Loaded> {
    let request = first;
    for (let redirects = 0; redirects <= LIMITS.redirects; redirects++) {
      const { url } = request;
      const barrier = await this.#gate(url, pageUrl);
      if (barrier) return barrier;
      if (originOf(url) !== originOf(pageUrl)) {
        // Browsers share cookies between the ports of a host. A token may go where the page itself sends it.
        const { cookie: _cookie, authorization, ...headers } = request.headers ?? {};
        const keepsToken = authorization !== undefined && redirects === 0;
        request = { ...request, headers: keepsToken ? { ...headers, authorization } : headers };
      }
      const result = await (shared ? this.#fetchOnce(request) : this.#fetch(request));
      const target = redirectTarget(url, result);
      if (result.kind === "failure" || !target) return result;
      request = redirected(request, result.status, target);
    }
    return { kind: "failure", cause: "limit", message: `more than the limit of ${LIMITS.redirects} redirects` };
  }

  #fetchOnce(request: FetchRequest): Promise<Answer | Failure> {
    let fetching = this.#shared.get(request.url);
    if (!fetching) {
      fetching = this.#fetch(request).then((result) => {
        const bytes = result.kind === "answer" ? (result.body?.length ?? 0) : Infinity;
        if (this.#sharedBytes + bytes > SHARED_BYTES) this.#shared.delete(request.url);
        else this.#sharedBytes += bytes;
        return result;
      });
      this.#shared.set(request.url, fetching);
    }
    return fetching;
  }
}
