import { Hono, type HonoRequest } from "hono";
import { HTTPException } from "hono/http-exception";
import { UsageError } from "../errors.js";
import { LIMITS } from "../limits.js";
import { permittedSites } from "./access.js";
import type { Backend } from "./backend.js";
import type { App, Env } from "./context.js";
import { failureOf } from "./failure.js";
import { addWebRoutes } from "./web/routes.js";

const HEADERS = {
  "content-security-policy": "default-src 'none'; frame-ancestors 'none'",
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

export function createApp(backend: Backend, acceptsHost: (hostname: string) => boolean): App {
  const app = new Hono<Env>();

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

  addWebRoutes(app, { backend, baseUrl: (c) => new URL("/", c.req.url).href });

  app.notFound((c) => c.json({ error: "Nothing is here. The search page is at / and the API at /api/search." }, 404));

  app.onError((error, c) => {
    const { status, message, headers } = failureOf(error, c.req);
    return c.json({ error: message }, status, headers);
  });

  return app;
}
