import * as z from "zod/mini";
import { LIMITS } from "../../limits.js";
import type { SearchResult, Suggestions } from "../../search/types.js";
import { about } from "./openapi.js";

export const queryText = z.string().check(z.maxLength(LIMITS.queryChars));
export const listOf = <Item extends z.ZodMiniType>(item: Item) => z.array(item).check(z.maxLength(LIMITS.listItems));
export const between = (least: number, most: number) => z.int().check(z.gte(least), z.lte(most));

const asked = {
  q: about(z._default(queryText, ""), "What the visitor typed."),
  site: about(z.optional(listOf(z.string())), "The sites to search: by default, all that the request may read."),
};

export const searchQuery = z.object({
  ...asked,
  limit: about(z._default(between(0, LIMITS.hits), 10), "Hits to return; 0 for counts alone."),
  offset: about(z._default(between(0, 1e9), 0), "Hits to skip."),
  filter: about(
    z._default(listOf(queryText.check(z.regex(/^[^:]+:./, "write it as NAME:VALUE, such as language:en"))), []),
    "NAME:VALUE. A page needs one of the values given for each name. NAME:-VALUE leaves pages out.",
  ),
  facet: about(z.optional(listOf(queryText)), "The filters to count values of; * for all."),
  sort: about(z.optional(z.enum(["relevance", "date"])), "By date, the newest come first."),
  browse: about(z.optional(z.boolean()), "Lets an empty query find every page."),
  count: about(z._default(z.boolean(), true), "false keeps this request out of the query counts."),
});

export const suggestQuery = z.object({
  ...asked,
  limit: about(z.optional(between(1, 20)), "Suggestions to return."),
  format: about(z.optional(z.enum(["json", "opensearch"])), "opensearch gives [query, suggestions], for browsers."),
});

const ranges = z.array(z.tuple([z.int(), z.int()]));

export const searchReply = z.object({
  query: z.string(),
  total: about(z.int(), "Matching pages."),
  hits: z.array(
    z.object({
      site: z.string(),
      url: about(z.string(), "Without a fragment: section.anchor has it."),
      title: z.string(),
      snippet: about(z.string(), "Plain text."),
      highlights: about(ranges, "[start, end] offsets into the snippet, in UTF-16 units."),
      section: z.nullable(z.object({ heading: z.string(), anchor: z.nullable(z.string()) })),
      titleHighlights: z.optional(ranges),
      headingHighlights: z.optional(ranges),
      fields: about(z.optional(z.record(z.string(), z.array(z.string()))), "The page's values for each filter."),
      date: about(z.optional(z.string()), "YYYY-MM-DD."),
      image: z.optional(z.string()),
      bestBet: about(z.optional(z.boolean()), "The owner has pinned this hit to the query."),
    }),
  ),
  didYouMean: about(z.optional(z.string()), "The query with its spelling mended."),
  facets: z.optional(z.record(z.string(), z.array(z.object({ value: z.string(), count: z.int() })))),
}) satisfies z.ZodMiniType<SearchResult>;

export const suggestReply = z.object({
  query: z.string(),
  suggestions: about(z.array(z.string()), "Whole queries that complete or mend this one, best first."),
}) satisfies z.ZodMiniType<Suggestions>;
