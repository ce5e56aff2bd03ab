// Who may read what. Every route takes its sites from here.
import type { HonoRequest } from "hono";
import { HTTPException } from "hono/http-exception";
import type { Audience } from "../index.js";
import type { Backend } from "./backend.js";
import type { Exchange, Services } from "./context.js";

/** Lets a request through to its route, with what it may have, or throws. */
export interface Guard<Grant> {
  /** The OpenAPI security requirements, any one of which will do. */
  security: Record<string, []>[];
  /** Other origins may ask, so the route answers preflights. */
  crossOrigin?: boolean;
  check(c: Exchange, services: Services): Promise<Grant>;
}

export function bearerOf(request: HonoRequest): string | undefined {
  return request.header("authorization")?.match(/^Bearer +(\S+)$/i)?.[1];
}

function keyOf(request: HonoRequest): string | undefined {
  return (
    bearerOf(request) ||
    request.query("key") ||
    request.query("x-algolia-api-key") ||
    request.header("x-algolia-api-key")
  );
}

function namedSites(request: HonoRequest): string[] {
  return (request.queries("site") ?? []).filter((name) => name !== "");
}

/** The public sites, and those that the request has the key of. To it, no others exist. */
async function openSites(backend: Backend, request: HonoRequest): Promise<Audience[]> {
  const open: Audience[] = [];
  for (const site of await backend.audiences()) {
    if (!site.needsKey || (await backend.keys.allows(keyOf(request), "search", site.name))) open.push(site);
  }
  return open;
}

/** A private site gets the very answer that a missing one does, so that names cannot be tried out. */
function choose(open: Audience[], names: readonly string[]): Audience[] {
  const missing = names.find((name) => !open.some((site) => site.name === name));
  if (missing === undefined) return names.length > 0 ? open.filter(({ name }) => names.includes(name)) : open;
  throw new HTTPException(401, {
    message: `site: no crawled site is named "${missing}", or it is private. Check the name, or send the site's key.`,
  });
}

/** The sites of a page that this server shows: those that its address names, or else all that are open to it. */
export async function permittedSites(backend: Backend, request: HonoRequest): Promise<Audience[]> {
  return choose(await openSites(backend, request), namedSites(request));
}

/** The origin of the page that is asking, unless that is this server's own or there is none. */
function foreignOrigin(c: Exchange, { baseUrl }: Services): string | undefined {
  const origin = c.req.header("origin");
  if (origin === undefined || c.req.header("sec-fetch-site") === "same-origin") return undefined;
  return [baseUrl(c), c.req.url].some((own) => own.startsWith(`${origin}/`)) ? undefined : origin;
}

/** Gives the names of the sites to search: those asked for, or with none, all that the request may read. */
export type SiteChooser = (names?: readonly string[]) => string[];

/** Anyone may search a public site, and a key opens a private one. Another origin reads only the sites that allow it. */
export const searcher: Guard<SiteChooser> = {
  security: [{}, { bearer: [] }, { key: [] }],
  crossOrigin: true,
  async check(c, services) {
    const open = await openSites(services.backend, c.req);
    const origin = foreignOrigin(c, services);
    const allows = ({ origins }: Audience) => origin === undefined || origins.includes(origin) || origins.includes("*");
    if (origin !== undefined && open.some(allows)) {
      c.env.outgoing.setHeader("access-control-allow-origin", origin);
      c.env.outgoing.setHeader("access-control-expose-headers", "retry-after");
    }
    return (names = []) => {
      const chosen = choose(open, names);
      const readable = chosen.filter(allows);
      if (origin === undefined || readable.length >= (names.length > 0 ? chosen.length : 1)) {
        return readable.map(({ name }) => name);
      }
      throw new HTTPException(403, {
        message: `Origin: ${origin} may not read these results. Add it to the site's allowedOrigins.`,
      });
    };
  },
};

/**
 * A preflight does not carry the key that its request will. One that announces a key is let through from anywhere,
 * since a refusal would tell which origins are those of private sites. The request itself is then judged.
 */
export async function answerPreflight(c: Exchange, services: Services): Promise<Response> {
  const asked = c.req.header("access-control-request-headers") ?? "";
  const origin = c.req.header("origin");
  if (origin && /authorization|x-algolia-api-key/i.test(asked)) c.header("access-control-allow-origin", origin);
  else (await searcher.check(c, services))();
  return c.body(null, 204, { "access-control-allow-headers": asked, "access-control-max-age": "7200" });
}

/** The token counts only in a header, which no other site's page can make a browser send. */
export const admin: Guard<void> = {
  security: [{ bearer: [] }],
  async check(c, { backend }) {
    if (await backend.keys.isAdmin(bearerOf(c.req))) return;
    const message = 'Send the admin token as "Authorization: Bearer TOKEN". "freshdex key admin" prints it.';
    throw new HTTPException(401, { message });
  },
};

export const anyone: Guard<void> = { security: [], check: async () => {} };
