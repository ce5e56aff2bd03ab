// The URL inspector and the reports.
import { Readable } from "node:stream";
import * as z from "zod/mini";
import { LIMITS } from "../../limits.js";
import type { ReportName } from "../../service/admin/reports.js";
import { CAUSES } from "../../store/reports.js";
import { about } from "../api/openapi.js";
import { between } from "../api/search-schemas.js";
import * as schemas from "./schemas.js";
import type { AddRoute } from "./site-api.js";

const address = z.string().check(z.maxLength(2 * LIMITS.urlChars));
const oneUrl = z.object({ url: about(address, "A URL, or a path on the site.") });

const REPORT_SUMMARIES: Record<ReportName, string> = {
  held: "Pages whose removal the guard holds",
  "dead-links": "Links to pages that are not there, each with up to 50 pages that hold it",
  "not-indexed": "URLs that are not in the index, by cause",
  duplicates: "URLs that another page stands for",
  notified: "Notified URLs that are waiting, or that nothing links to",
  errors: "The error log, newest first",
  doctor: "What crawls and the doctor's latest examination found wrong with the site's caching",
  "top-queries": "The commonest queries of the last 30 days",
  "no-results": "The commonest queries of the last 30 days that found nothing",
  pages: "Searchable pages, in URL order",
};

const paging = z.object({
  after: about(z.optional(address), 'The "next" of the last answer.'),
  limit: about(z.optional(between(1, 500)), "50 by default."),
  format: about(z.optional(z.enum(["json", "csv"])), "csv gives the whole report as text/csv."),
});
const pagingByCause = z.extend(paging, { cause: z.optional(z.enum(CAUSES)) });

export function addInspectorRoutes(add: AddRoute): void {
  add({
    method: "get",
    path: "/:site/inspect",
    name: "inspectUrl",
    summary: "Why a URL is or is not in the index, its history, last edit, in-links and text.",
    query: oneUrl,
    reply: schemas.inspection,
    handle: ({ admin, site, query }) => admin.inspect(site, query.url),
  });

  add({
    method: "post",
    path: "/:site/refetch",
    name: "refetchUrl",
    summary: "Download a URL now, and wait until the result is searchable.",
    body: oneUrl,
    reply: schemas.runReport,
    handle: ({ admin, site, body }) => admin.refetch(site, body.url),
  });

  add({
    method: "post",
    path: "/:site/exclude",
    name: "excludeUrl",
    summary: "Remove a page now and add it to the exclude list. A run under way is stopped and resumed.",
    body: oneUrl,
    reply: schemas.runReport,
    handle: ({ admin, site, body }) => admin.exclude(site, body.url),
  });
}

export function addReportRoutes(add: AddRoute): void {
  for (const [report, summary] of Object.entries(REPORT_SUMMARIES) as [ReportName, string][]) {
    add({
      method: "get",
      path: `/:site/reports/${report}`,
      name: `report-${report}`.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase()),
      summary: `${summary}.`,
      query: report === "not-indexed" ? pagingByCause : paging,
      reply: schemas.table,
      async handle({ c, admin, site, query }) {
        if (query.format !== "csv") return admin.report(site, report, query);
        // Once the stream has begun, it is too late to refuse.
        await admin.overview(site);
        const lines = Readable.from(admin.csv(site, report, query), { objectMode: false });
        return c.body(Readable.toWeb(lines) as ReadableStream, 200, {
          "content-type": "text/csv; charset=utf-8",
          "content-disposition": `attachment; filename="${report}.csv"`,
        });
      },
    });
  }

  add({
    method: "get",
    path: "/:site/causes",
    name: "countCauses",
    summary: "How many URLs each cause keeps out of the index, counted up to 10,000.",
    reply: schemas.causes,
    handle: ({ admin, site }) => admin.causes(site),
  });

  add({
    method: "post",
    path: "/:site/examine",
    name: "examineSite",
    summary: "Have the doctor sample the site. Its findings are then in the doctor report.",
    reply: schemas.examination,
    handle: ({ c, admin, site }) => admin.examine(site, c.req.raw.signal),
  });
}
