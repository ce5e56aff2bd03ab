import { parseFilters } from "../../search/filters.js";
import { searcher } from "../access.js";
import type { Services } from "../context.js";
import type { Api } from "./api.js";
import { searchQuery, searchReply, suggestQuery, suggestReply } from "./search-schemas.js";

export function addSearchRoutes(api: Api, { backend }: Services): void {
  api.add({
    method: "get",
    path: "/api/search",
    name: "search",
    summary: "Search, with filters and their counts.",
    guard: searcher,
    query: searchQuery,
    reply: searchReply,
    async handle({ c, grant, query: { q, site: names, filter, facet, count, ...options } }) {
      const site = grant(names);
      const filters = filter.length > 0 ? parseFilters(filter) : undefined;
      const result = await backend.search(q, { ...options, site, filters, facets: facet });
      if (count && options.offset === 0 && options.limit > 0) {
        await backend.analytics.countQuery({ site, query: q, found: result.total > 0, typist: c.get("client") });
      }
      return result;
    },
  });

  api.add({
    method: "get",
    path: "/api/suggest",
    name: "suggest",
    summary: "Complete or mend a query.",
    guard: searcher,
    query: suggestQuery,
    reply: suggestReply,
    async handle({ c, grant, query: { q, site, limit, format } }) {
      const found = await backend.suggest(q, { site: grant(site), limit });
      if (format !== "opensearch") return found;
      return c.body(JSON.stringify([q, found.suggestions]), 200, { "content-type": "application/x-suggestions+json" });
    },
  });
}
