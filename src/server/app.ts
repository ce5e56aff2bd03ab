import { type Context, Hono, type HonoRequest } from "hono";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { messageOf, UsageError } from "../errors.js";
import { LIMITS } from "../limits.js";
import { namedSites, permittedSites } from "./access.js";
import type { Backend } from "./backend.js";
import { errorPage, HITS_PER_PAGE, type PageAddress, searchPage } from "./page.js";
import { STYLE_HASH } from "./style.js";

const HEADERS = {
  "content-security-policy": `default-src 'none'; style-src '${STYLE_HASH}'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'`,
  "x-content-type-options": "nosniff",
  // The address may hold a key, and results may be private or withdrawn a moment later.
  "referrer-policy": "no-referrer",
  "cache-control": "no-store",
};

function queryOf(request: HonoRequest): string {
  const query = request.query("q") ?? "";
  if (query.length <= LIMITS.queryChars) return query;
  throw new HTTPException(413, { message: `q: a query may have at most ${LIMITS.queryChars} characters. Shorten it.` });
}

function wholeNumber(request: HonoRequest, name: string): number | undefined {
  const text = request.query(name);
  if (!text) return undefined;
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new UsageError(`${name}: give a whole number of at most nine digits, such as 10.`);
}

function addressOf(request: HonoRequest): PageAddress {
  const query = (request.query("q") ?? "").slice(0, LIMITS.queryChars);
  return { query, siteNames: namedSites(request), key: request.query("key") };
}

function refuse(c: Context, status: ContentfulStatusCode, message: string): Response | Promise<Response> {
  if (status === 401) c.header("www-authenticate", "Bearer");
  return c.req.path === "/" ? c.html(errorPage(addressOf(c.req), message), status) : c.json({ error: message }, status);
}

export function createApp(backend: Backend, acceptsHost: (hostname: string) => boolean): Hono {
  const app = new Hono();

  app.use(async (c, next) => {
    for (const [name, value] of Object.entries(HEADERS)) c.header(name, value);
    if (acceptsHost(new URL(c.req.url).hostname)) return next();
    const error =
      "Host: this server listens on loopback and answers only to localhost. Use --host to serve other names.";
    return c.json({ error }, 403);
  });

  app.get("/healthz", async (c) => {
    // Healthy means that the store answers, not merely that the process does.
    await backend.sites();
    return c.json({ status: "ok" });
  });

  app.get("/api/search", async (c) => {
    const query = queryOf(c.req);
    if (c.req.query("filter")) throw new UsageError("filter: filters are not supported. Leave it out.");
    const paging = { limit: wholeNumber(c.req, "limit"), offset: wholeNumber(c.req, "offset") };
    const sites = await permittedSites(backend, c.req);
    return c.json(await backend.search(query, { site: sites.map((site) => site.name), ...paging }));
  });

  app.get("/", async (c) => {
    const query = queryOf(c.req);
    const page = wholeNumber(c.req, "page") || 1;
    const sites = await permittedSites(backend, c.req);
    const options = { site: sites.map((site) => site.name), limit: HITS_PER_PAGE, offset: (page - 1) * HITS_PER_PAGE };
    const result = query.trim() === "" ? undefined : await backend.search(query, options);
    return c.html(searchPage(addressOf(c.req), sites, result, page));
  });

  app.notFound((c) => refuse(c, 404, "Nothing is here. The search page is at / and the API at GET /api/search?q=."));

  app.onError((error, c) => {
    if (error instanceof HTTPException) return refuse(c, error.status, error.message);
    if (error instanceof UsageError) return refuse(c, 400, error.message);
    console.error(`${c.req.method} ${c.req.path} failed: ${messageOf(error)}`);
    return refuse(c, 500, "The request failed. The server's log says why.");
  });

  return app;
}
