import { Hono, type HonoRequest } from "hono";
import { HTTPException } from "hono/http-exception";
import { UsageError } from "../../errors.js";
import { LIMITS } from "../../limits.js";
import { namedSites, permittedSites } from "../access.js";
import type { App, Env, Services } from "../context.js";
import { failureOf } from "../failure.js";
import { errorPage, HITS_PER_PAGE, type PageAddress, searchPage } from "../page.js";
import { STYLE_HASH } from "../style.js";

const POLICY = `default-src 'none'; style-src '${STYLE_HASH}'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'`;

function queryOf(request: HonoRequest): string {
  const query = request.query("q") ?? "";
  if (query.length <= LIMITS.queryChars) return query;
  throw new HTTPException(413, { message: `q: a query may have at most ${LIMITS.queryChars} characters. Shorten it.` });
}

function pageOf(request: HonoRequest): number {
  const text = request.query("page") || "1";
  if (/^\d{1,9}$/.test(text)) return Number(text) || 1;
  throw new UsageError("page: give a whole number of at most nine digits, such as 2.");
}

function addressOf(request: HonoRequest): PageAddress {
  const query = (request.query("q") ?? "").slice(0, LIMITS.queryChars);
  return { query, siteNames: namedSites(request), key: request.query("key") };
}

export function addWebRoutes(app: App, { backend }: Services): void {
  const web = new Hono<Env>();

  web.get("/", async (c) => {
    c.header("content-security-policy", POLICY);
    const query = queryOf(c.req);
    const page = pageOf(c.req);
    const site = (await permittedSites(backend, c.req)).map(({ name }) => name);
    const sites = (await backend.sites()).filter(({ name }) => site.includes(name));
    const options = { site, limit: HITS_PER_PAGE, offset: (page - 1) * HITS_PER_PAGE };
    const result = query.trim() === "" ? undefined : await backend.search(query, options);
    return c.html(searchPage(addressOf(c.req), sites, result, page));
  });

  web.onError((error, c) => {
    const { status, message, headers } = failureOf(error, c.req);
    return c.html(errorPage(addressOf(c.req), message), status, headers);
  });

  app.route("/", web);
}
