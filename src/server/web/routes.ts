import { Hono } from "hono";
import { accepts } from "hono/accepts";
import { parseFilters } from "../../search/filters.js";
import type { SearchResult } from "../../search/types.js";
import { requestOf, stateOf } from "../../web/view/state.js";
import { localeOf, TRANSLATIONS } from "../../web/view/strings.js";
import { permittedSites } from "../access.js";
import { checked } from "../api/input.js";
import { searchQuery } from "../api/search-schemas.js";
import type { Backend } from "../backend.js";
import type { App, Env, Exchange, Services } from "../context.js";
import { failureOf } from "../failure.js";
import { addAsset } from "./assets.js";
import { DESCRIPTION_TYPE, descriptionOf } from "./opensearch.js";
import { scopeOf, searchPage } from "./page.js";

const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; form-action 'self'; " +
  "base-uri 'none'; frame-ancestors 'none'";

const paramsOf = (c: Exchange) => new URL(c.req.url).searchParams;

/** Sets the page's policy, and gives what it is drawn from whether or not its search succeeds. */
function beginPage(c: Exchange) {
  c.header("content-security-policy", POLICY);
  const language = accepts(c, {
    header: "Accept-Language",
    supports: ["en", ...Object.keys(TRANSLATIONS)],
    default: "en",
    match: (offers, { supports }) =>
      offers.map(({ type }) => type.toLowerCase().replace(/-.*/, "")).find((each) => supports.includes(each)) ?? "en",
  });
  return { params: paramsOf(c), locale: localeOf(language) };
}

/** The search that the widget would make of the same address, under the API's checks. */
async function search(backend: Backend, params: URLSearchParams, site: string[]): Promise<SearchResult | undefined> {
  const request = requestOf(stateOf(params));
  if (!request) return undefined;
  const { q, filter, facet, count, ...options } = checked(searchQuery, request);
  const result = await backend.search(q, { ...options, site, filters: parseFilters(filter), facets: facet });
  if (options.offset === 0) await backend.analytics.countQuery({ site, query: q, found: result.total > 0 });
  return result;
}

export function addWebRoutes(app: App, { backend, baseUrl, log }: Services): void {
  const namesOf = async (c: Exchange) => (await permittedSites(backend, c.req)).map(({ name }) => name);

  addAsset(app, "widget.js");
  addAsset(app, "page.css");

  app.get("/opensearch.xml", async (c) => {
    const description = descriptionOf(baseUrl(c), await namesOf(c), scopeOf(paramsOf(c)));
    return c.body(description, 200, { "content-type": DESCRIPTION_TYPE });
  });

  // An application of its own, so that its errors are pages and not JSON.
  const web = new Hono<Env>();

  web.get("/", async (c) => {
    const page = beginPage(c);
    const names = await namesOf(c);
    const sites = (await backend.sites()).filter(({ name }) => names.includes(name));
    return c.html(searchPage({ ...page, sites, outcome: await search(backend, page.params, names) }));
  });

  web.onError((error, c) => {
    const { status, message, headers } = failureOf(error, c.req, log);
    return c.html(searchPage({ ...beginPage(c), outcome: { error: message } }), status, headers);
  });

  app.route("/", web);
}
