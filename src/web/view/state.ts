export const HITS_PER_PAGE = 10;

/** What a results page shows. All of it is in the page's URL. */
export interface State {
  query: string;
  /** Each `NAME:VALUE`. */
  filters: string[];
  byDate: boolean;
  page: number;
}

export function stateOf(params: URLSearchParams): State {
  return {
    query: params.get("q") ?? "",
    filters: params.getAll("filter").filter(Boolean),
    byDate: params.get("sort") === "date",
    page: Number(/^\d{1,7}$/.exec(params.get("page") ?? "")) || 1,
  };
}

/** `params` after a change, which leads to the first page unless it names one. Other parameters are kept. */
export function changed(params: URLSearchParams, change: Partial<State>): URLSearchParams {
  const { query, filters, byDate, page } = { ...stateOf(params), page: 1, ...change };
  const next = new URLSearchParams(params);
  for (const name of ["q", "filter", "sort", "page"]) next.delete(name);
  if (query) next.set("q", query);
  for (const filter of filters) next.append("filter", filter);
  if (byDate) next.set("sort", "date");
  if (page > 1) next.set("page", `${page}`);
  return next;
}

/** The parameters of `GET /api/search`. */
export interface ApiRequest {
  q: string;
  limit: number;
  offset: number;
  filter: string[];
  facet: string[];
  sort: "date" | "relevance";
}

/** Undefined when there is nothing to search for. */
export function requestOf({ query, filters, byDate, page }: State, facet = ["*"]): ApiRequest | undefined {
  if (!query.trim() && filters.length === 0) return undefined;
  const offset = (page - 1) * HITS_PER_PAGE;
  return { q: query, limit: HITS_PER_PAGE, offset, filter: filters, facet, sort: byDate ? "date" : "relevance" };
}
