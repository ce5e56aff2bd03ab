import * as z from "zod/mini";
import { UsageError } from "../../errors.js";
import { LIMITS } from "../../limits.js";
import type { FacetValue } from "../../search/types.js";
import { type SiteChooser, searcher } from "../access.js";
import type { Api } from "../api/api.js";
import type { Backend } from "../backend.js";
import type { Exchange, Services } from "../context.js";
import { Marker, recordOf } from "./hits.js";
import { type AlgoliaRequest, algoliaRequest, completeRequest, filtersOfFacets } from "./request.js";

const result = z.looseObject({
  index: z.string(),
  hits: z.optional(z.array(z.looseObject({ objectID: z.string(), url: z.string() }))),
  nbHits: z.optional(z.int()),
  facets: z.optional(z.record(z.string(), z.record(z.string(), z.int()))),
  facetHits: z.optional(z.array(z.object({ value: z.string(), highlighted: z.string(), count: z.int() }))),
});

function facetHits(values: FacetValue[], request: AlgoliaRequest) {
  const marker = new Marker(request);
  const typed = request.facetQuery.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const wordStart = new RegExp(`(?<![\\p{L}\\p{N}])${typed}`, "iu");
  const hits = values.flatMap(({ value, count }) => {
    const match = wordStart.exec(value);
    if (!match) return [];
    const ranges: [number, number][] = typed ? [[match.index, match.index + match[0].length]] : [];
    return { value, count, highlighted: marker.marked(value, ranges).value };
  });
  return hits.slice(0, request.maxFacetHits);
}

async function answer(backend: Backend, c: Exchange, choose: SiteChooser, request: AlgoliaRequest) {
  const startedAt = performance.now();
  const { indexName: index, query, page, hitsPerPage } = request;
  const name = index.replace(/:date$/, "");
  const site = choose([name]);
  const asked = { site, filters: filtersOfFacets(request.facetFilters), browse: true };
  const about = () => ({
    index,
    exhaustiveFacetsCount: true,
    processingTimeMS: Math.ceil(performance.now() - startedAt),
  });

  if (request.type === "facet") {
    if (!request.facet) throw new UsageError("facet: name the facet to search the values of.");
    const { facets = {} } = await backend.search(query, { ...asked, limit: 0, facets: [request.facet] });
    return { facetHits: facetHits(Object.values(facets).flat(), request), ...about() };
  }

  const limit = request.length ?? hitsPerPage;
  const offset = request.offset ?? page * hitsPerPage;
  const sort = name === index ? "relevance" : "date";
  const facets = [request.facets].flat().filter(Boolean);
  const found = await backend.search(query, { ...asked, limit, offset, sort, facets });
  if (request.analytics && offset === 0 && limit > 0) {
    await backend.analytics.countQuery({ site, query, found: found.total > 0, typist: c.get("client") });
  }
  const marker = new Marker(request);
  const counts = Object.entries(found.facets ?? {}).map(([facet, values]) => [
    facet,
    Object.fromEntries(values.slice(0, request.maxValuesPerFacet).map(({ value, count }) => [value, count])),
  ]);
  return {
    query,
    params: request.params ?? "",
    hits: found.hits.map((hit) => recordOf(hit, marker)),
    nbHits: found.total,
    page,
    hitsPerPage,
    nbPages: hitsPerPage > 0 ? Math.ceil(found.total / hitsPerPage) : 0,
    facets: Object.fromEntries(counts),
    exhaustiveNbHits: true,
    ...about(),
  };
}

export function addAlgoliaRoutes(api: Api, { backend, charge }: Services): void {
  const route = { method: "post", guard: searcher } as const;

  api.add({
    ...route,
    path: "/1/indexes/*/queries",
    name: "algoliaQueries",
    summary: "Several searches in Algolia's protocol, as DocSearch and InstantSearch send them.",
    body: z.object({ requests: z.array(algoliaRequest).check(z.maxLength(LIMITS.queriesPerRequest)) }),
    reply: z.object({ results: z.array(result) }),
    async handle({ c, grant, body }) {
      const requests = body.requests.map(completeRequest);
      if (requests.reduce((sum, { length, hitsPerPage }) => sum + (length ?? hitsPerPage), 0) > LIMITS.hits) {
        throw new UsageError(`hitsPerPage: ask for at most ${LIMITS.hits} hits in all.`);
      }
      charge(c, Math.max(0, requests.length - 1));
      const results = [];
      for (const request of requests) results.push(await answer(backend, c, grant, request));
      return { results };
    },
  });

  for (const [path, name, summary, type] of [
    ["/1/indexes/:indexName/query", "algoliaQuery", "One search", "default"],
    ["/1/indexes/:indexName/facets/:facet/query", "algoliaFacetQuery", "A search of one facet's values", "facet"],
  ] as const) {
    api.add({
      ...route,
      path,
      name,
      summary: `${summary} in Algolia's protocol.`,
      body: algoliaRequest,
      reply: result,
      handle: ({ c, grant, body }) => answer(backend, c, grant, { ...completeRequest(body), ...c.req.param(), type }),
    });
  }
}
