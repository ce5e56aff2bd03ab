import { Hono } from "hono";
import * as z from "zod/mini";
import { anyone, searcher } from "./access.js";
import { clientOf, LOCAL_CLIENT } from "./address.js";
import { addAdminRoutes } from "./admin/routes.js";
import { addAlgoliaRoutes } from "./algolia/routes.js";
import { addAnalyticsRoutes } from "./api/analytics-routes.js";
import { Api } from "./api/api.js";
import { addChangeRoutes } from "./api/change-routes.js";
import { addMetricsRoutes } from "./api/metrics-routes.js";
import { addNotifyRoutes } from "./api/notify-routes.js";
import { isAlgoliaPath, openApiDocument } from "./api/openapi.js";
import { addSearchRoutes } from "./api/search-routes.js";
import type { Backend } from "./backend.js";
import type { App, Env, Exchange, Services } from "./context.js";
import { type Failure, failureOf } from "./failure.js";
import { RateLimiter } from "./rate-limit.js";
import { addWebRoutes } from "./web/routes.js";

export interface AppOptions {
  acceptsHost(hostname: string): boolean;
  /** Ends in "/". */
  publicUrl: string | undefined;
  rateLimit: number | undefined;
  trustProxy: boolean;
  onError: ((message: string) => void) | undefined;
}

/** Twenty requests a second for ever: twice what the fastest typist makes. */
const VISITOR_PER_MINUTE = 1_200;
const LOCAL_PER_MINUTE = 600_000;

/** Every answer starts with these, and a route may replace any. */
const HEADERS = Object.entries({
  "content-security-policy": "default-src 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  // The address may hold a key, and results may be private or withdrawn a moment later.
  "referrer-policy": "no-referrer",
  "cache-control": "no-store",
  vary: "origin",
});

function refuse(c: Exchange, { status, message, headers }: Failure): Response {
  return c.json(isAlgoliaPath(c.req.path) ? { message, status } : { error: message }, status, headers);
}

function addGate(app: App, services: Services, limiter: RateLimiter, { acceptsHost, trustProxy }: AppOptions): void {
  app.use(async (c, next) => {
    const { incoming, outgoing } = c.env;
    for (const [name, value] of HEADERS) outgoing.setHeader(name, value);
    if (!acceptsHost(new URL(c.req.url).hostname)) {
      const message =
        "Host: this server answers only to localhost. Behind a proxy, name its address with --public-url.";
      return refuse(c, { status: 403, message, headers: {} });
    }
    const client = clientOf(incoming.socket.remoteAddress ?? "", c.req.header("x-forwarded-for"), trustProxy);
    c.set("client", client);
    const seconds = c.req.path === "/healthz" ? 0 : limiter.take(client, performance.now());
    if (seconds === 0) return next();
    // Lets the site's own pages read the refusal.
    await searcher.check(c, services);
    const message = `Too many requests. Try again in ${seconds} s.`;
    return refuse(c, { status: 429, message, headers: { "retry-after": String(seconds) } });
  });
}

function addServerRoutes(api: Api, { backend, baseUrl }: Services): void {
  api.add({
    method: "get",
    path: "/healthz",
    name: "health",
    summary: "Whether the store answers, not merely the process.",
    guard: anyone,
    reply: z.object({ status: z.literal("ok") }),
    async handle() {
      await backend.sites();
      return { status: "ok" as const };
    },
  });

  api.add({
    method: "get",
    path: "/openapi.json",
    name: "openApi",
    summary: "This description.",
    guard: anyone,
    reply: z.looseObject({ openapi: z.string() }),
    handle: async ({ c }) => openApiDocument(api.routes, baseUrl(c)),
  });
}

export function createApp(backend: Backend, options: AppOptions): App {
  const app = new Hono<Env>();
  const limiter = new RateLimiter(
    (client) => options.rateLimit ?? (client === LOCAL_CLIENT ? LOCAL_PER_MINUTE : VISITOR_PER_MINUTE),
  );
  const services: Services = {
    backend,
    baseUrl: (c) => options.publicUrl ?? new URL("/", c.req.url).href,
    charge: (c, requests) => limiter.charge(c.get("client"), requests),
    log: (message) => (options.onError ?? console.error)(message),
  };

  addGate(app, services, limiter, options);
  const api = new Api(app, services);
  addSearchRoutes(api, services);
  addAnalyticsRoutes(api, services);
  addAlgoliaRoutes(api, services);
  addAdminRoutes(app, api, services);
  addNotifyRoutes(api, services);
  addChangeRoutes(api, services);
  addMetricsRoutes(api, services);
  addServerRoutes(api, services);
  addWebRoutes(app, services);

  const message = "Nothing is here. The search page is at /, and /openapi.json describes the API.";
  app.notFound((c) => refuse(c, { status: 404, message, headers: {} }));
  app.onError((error, c) => refuse(c, failureOf(error, c.req, services.log)));
  return app;
}
