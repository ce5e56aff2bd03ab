// A client for the search API. It imports types alone, and runs wherever there is `fetch`.
import type { SearchRequest, SearchResult, Suggestions } from "../search/types.js";

export type { FacetValue, Filters, Hit, SearchResult, Suggestions } from "../search/types.js";

export interface ClientOptions {
  /** The server's address, with any path prefix. */
  url: string | URL;
  /** The sites to search: by default, all that may be read. */
  site?: string | string[];
  /** A private site's search key. */
  key?: string;
}

export interface CallOptions extends Pick<ClientOptions, "site"> {
  signal?: AbortSignal;
}

export interface SearchOptions extends CallOptions, Omit<SearchRequest, "query"> {
  /** `false` keeps the search out of the query counts. */
  count?: boolean;
}

export type SearchEvent =
  { type: "query"; query: string; total: number } | { type: "click"; query: string; url: string };

export interface Client {
  search(query: string, options?: SearchOptions): Promise<SearchResult>;
  suggest(query: string, options?: CallOptions & { limit?: number }): Promise<Suggestions>;
  /** Counts a finished query or a click. The request outlives the page. */
  count(event: SearchEvent & Pick<ClientOptions, "site">): Promise<void>;
}

/** The server, or a proxy before it, refused the request. */
export class ApiError extends Error {
  override readonly name = "ApiError";
  readonly status: number;
  readonly retryAfterSeconds: number | undefined;

  constructor(message: string, { status, headers }: Response) {
    super(message);
    this.status = status;
    this.retryAfterSeconds = Number(headers.get("retry-after")) || undefined;
  }
}

type Parameters = Record<string, string | string[] | number | boolean | undefined>;

export function createClient({ url, site: usualSite, key }: ClientOptions): Client {
  async function call(route: string, parameters: Parameters, init: RequestInit): Promise<Response> {
    const query = new URLSearchParams();
    // The key goes in the address: a header would cost a preflight for every keystroke.
    for (const [name, values] of Object.entries({ ...parameters, key })) {
      for (const value of [values ?? []].flat()) query.append(name, String(value));
    }
    const response = await fetch(`${String(url).replace(/\/+$/, "")}/api/${route}?${query}`, init);
    if (response.ok) return response;
    const refusal = (await response.json().catch(() => null)) as { error?: string } | null;
    throw new ApiError(refusal?.error ?? `The server answered ${response.status}.`, response);
  }

  return {
    async search(q, { site = usualSite, signal, filters = {}, facets, ...rest } = {}) {
      const filter = Object.entries(filters).flatMap(([name, values]) => values.map((value) => `${name}:${value}`));
      const response = await call("search", { q, site, filter, facet: facets, ...rest }, { signal });
      return (await response.json()) as SearchResult;
    },
    async suggest(q, { site = usualSite, signal, limit } = {}) {
      return (await (await call("suggest", { q, site, limit }, { signal })).json()) as Suggestions;
    },
    async count({ site = usualSite, ...event }) {
      await call("events", {}, { method: "POST", body: JSON.stringify({ ...event, site }), keepalive: true });
    },
  };
}
