import * as z from "zod/mini";
import { UsageError } from "../../errors.js";
import { LIMITS } from "../../limits.js";
import { KEPT_DAYS, KEPT_SUBJECTS } from "../../service/analytics.js";
import { admin, searcher } from "../access.js";
import type { Services } from "../context.js";
import type { Api } from "./api.js";
import { about } from "./openapi.js";
import { between, listOf, queryText } from "./search-schemas.js";

const event = z.object({
  type: z.enum(["query", "click"]),
  query: z._default(queryText, ""),
  site: about(z.nullish(z.union([z.string(), listOf(z.string())])), "The site or sites that were searched."),
  url: about(z.nullish(z.string().check(z.maxLength(2 * LIMITS.urlChars))), "Of a click: the hit's URL."),
  total: about(z.nullish(z.int()), "Of a query: how many pages it found."),
});

const queries = z.array(z.object({ query: z.string(), count: z.int() }));

export function addAnalyticsRoutes(api: Api, { backend: { analytics } }: Services): void {
  api.add({
    method: "post",
    path: "/api/events",
    name: "countEvent",
    summary: "Count a finished query or a click. The JSON may be sent as text/plain, as a beacon does.",
    guard: searcher,
    body: event,
    status: 204,
    async handle({ grant, body: { type, query, url, total, site: names } }) {
      const site = grant([names || []].flat());
      if (type === "query") return analytics.countQuery({ site, query, found: total !== 0 });
      if (!url) throw new UsageError("url: give the URL that was clicked.");
      return analytics.countClick({ site, url });
    },
  });

  api.add({
    method: "get",
    path: "/api/queries",
    name: "reportQueries",
    summary: "What a site's visitors searched for, did not find, and clicked.",
    guard: admin,
    query: z.object({
      site: about(z.optional(z.string()), "Needed when there are several."),
      days: about(z.optional(between(1, KEPT_DAYS)), "Today and the days before it, in UTC: 30 by default."),
      limit: about(z.optional(between(1, KEPT_SUBJECTS)), "The length of each list: 20 by default."),
    }),
    reply: z.object({
      site: z.string(),
      days: z.array(z.object({ day: z.string(), queries: z.int(), withoutResults: z.int(), clicks: z.int() })),
      queries,
      withoutResults: queries,
      clicks: z.array(z.object({ url: z.string(), count: z.int() })),
    }),
    handle: ({ query }) => analytics.report(query),
  });
}
