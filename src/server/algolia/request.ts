// A search as Algolia's clients ask for it. Parameters that only tune Algolia's engine are passed over; those that
// would leave pages out are honoured or refused, never ignored.
import * as z from "zod/mini";
import { UsageError } from "../../errors.js";
import { LIMITS } from "../../limits.js";
import { parseFilters } from "../../search/filters.js";
import type { Filters } from "../../search/types.js";
import { checked } from "../api/input.js";
import { about } from "../api/openapi.js";
import { between, listOf, queryText } from "../api/search-schemas.js";

const tag = z.string().check(z.maxLength(100));
const oneOrList = z.union([queryText, listOf(queryText)]);

export const algoliaRequest = z.looseObject({
  indexName: about(z._default(z.string(), ""), "A site's name. NAME:date sorts by date."),
  params: about(z.optional(z.string()), "Any of the other fields, URL-encoded, as version 4 clients send them."),
  query: z._default(queryText, ""),
  page: z._default(between(0, 1e6), 0),
  hitsPerPage: z._default(between(0, LIMITS.hits), 20),
  offset: z.optional(between(0, 1e9)),
  length: z.optional(between(0, LIMITS.hits)),
  facets: z._default(oneOrList, []),
  facetFilters: z._default(z.union([queryText, listOf(oneOrList)]), []),
  maxValuesPerFacet: z._default(between(0, 1e6), 100),
  highlightPreTag: z._default(tag, "<em>"),
  highlightPostTag: z._default(tag, "</em>"),
  analytics: z._default(z.boolean(), true),
  type: z.optional(z.enum(["default", "facet"])),
  facet: z.optional(queryText),
  facetQuery: z._default(queryText, ""),
  maxFacetHits: z._default(between(1, 100), 10),
});

export type AlgoliaRequest = z.output<typeof algoliaRequest>;

const TEXT_PARAMETERS = new Set(["query", "facetQuery", "highlightPreTag", "highlightPostTag"]);
/** A template whose variable is empty writes "version:", which filters nothing. */
const UNSET = /^(?:[^:]+:\s*)?$/;
const UNSUPPORTED = ["filters", "numericFilters", "tagFilters"];

/** In `params`, lists, numbers and flags are JSON, and strings are bare. */
function decoded([name, text]: [string, string]): [string, unknown] {
  try {
    return [name, TEXT_PARAMETERS.has(name) ? text : JSON.parse(text)];
  } catch {
    return [name, text];
  }
}

export function completeRequest(given: AlgoliaRequest): AlgoliaRequest {
  const encoded = Object.fromEntries([...new URLSearchParams(given.params)].map(decoded));
  const request = given.params ? checked(algoliaRequest, { ...given, ...encoded }) : given;
  const unsupported = UNSUPPORTED.find((name) => [request[name]].flat(2).some(Boolean));
  if (unsupported) throw new UsageError(`${unsupported}: this is not supported. Use facetFilters.`);
  return request;
}

/** The outer list is AND and an inner one OR. Freshdex joins one name's values by OR, and different names by AND. */
export function filtersOfFacets(facetFilters: AlgoliaRequest["facetFilters"]): Filters {
  const groups = (typeof facetFilters === "string" ? [facetFilters] : facetFilters).map((group) =>
    [group].flat().filter((pair) => !UNSET.test(pair)),
  );
  const required = new Map<string, string>();
  for (const group of groups) {
    const refusal = (problem: string) => new UsageError(`facetFilters: ${JSON.stringify(group)} ${problem}.`);
    if (group.some((pair) => pair.indexOf(":") < 1)) throw refusal("must be written as NAME:VALUE");
    for (const [name, values] of Object.entries(parseFilters(group))) {
      const negated = values.some((value) => value.startsWith("-"));
      if (values.length < group.length) throw refusal("joins different facets by OR, which is not supported");
      if (negated && values.length > 1) throw refusal("joins a negation by OR, which is not supported");
      if (negated) continue;
      const wanted = JSON.stringify(values);
      if ((required.get(name) ?? wanted) !== wanted) throw refusal(`is a second condition on ${name}. Join them by OR`);
      required.set(name, wanted);
    }
  }
  return parseFilters(groups.flat());
}
