// Walks every route that the app has registered, so that a new one is tried without being listed here.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { createApp } from "../../dist/server/app.js";
import { listen } from "../server/served.js";
import { collect, page, serveSite, setUp } from "../support/site.js";

const { site: docs, freshdex } = await setUp({ after }, { "/": page("Sencha", "A steamed tea from Japan.") });
const staff = await serveSite(
  { after },
  { "/": page("Salaries", "The tea taster earns zillions.", ["/payroll"]), "/payroll": page("Payroll", "Tea money.") },
);
await freshdex.crawl(docs.url, { site: "docs", exclude: ["/unannounced/*"] });
const { ask } = await listen({ after }, freshdex, { rateLimit: 0 });

const registered = createApp(freshdex, {}).routes.filter(({ method }) => method !== "ALL");
const routes = [...new Set(registered.map(({ method, path }) => `${method} ${path}`))];
const OPEN_PAGES = /^GET \/(?:|admin\/?|opensearch\.xml|[\w/.-]+\.(?:js|css))$/;
const FOR_ANYONE = /^OPTIONS | \/(?:1\/indexes\/.*|indexnow\/?|healthz|openapi\.json|api\/(?:search|suggest|events))$/;
const guarded = routes.filter((route) => !OPEN_PAGES.test(route) && !FOR_ANYONE.test(route));

/** One request that holds whatever any route needs, with the key in every place where one is read. */
function probe(route, { site = "", url, q }, key) {
  const [method, pattern] = route.split(" ");
  const path = pattern.replace(/:(\w+)/g, (_, name) => ({ facet: "site", report: "pages" })[name] ?? (site || "docs"));
  const search = { indexName: site, query: q, facets: ["*"] };
  const common = { site, url, key: key ?? "no-such-key" };
  const body = { ...common, ...search, requests: [search], urls: [url], urlList: [url], host: new URL(url).host };
  const type = { "/api/events": "click" }[path];
  const query = new URLSearchParams({ ...common, q, facet: "*", browse: true });
  return ask(`${path}?${query}`, {
    method,
    ...(/^P/.test(method) && { body: { ...body, type } }),
    ...(key && { authorization: `Bearer ${key}`, "x-algolia-api-key": key }),
  });
}

const atStaff = ["staff", undefined, "docs"].flatMap((site) =>
  ["tea", "zilions", "zil"].map((q) => ({ site, url: `${staff.origin}/payroll`, q })),
);
const atDocs = [{ site: "docs", url: `${docs.origin}/elsewhere`, q: "tea" }];

/** Timings vary. */
const UNSTEADY = /"processingTimeMS":\d+/g;

async function walk(targets, key, chosen = routes) {
  const answers = chosen.flatMap((route) =>
    targets.map(async (target) => {
      const { status, headers, text } = await probe(route, target, key);
      const { date, "content-length": length, ...rest } = headers;
      return { route, target, status, headers: rest, text: text.replace(UNSTEADY, "") };
    }),
  );
  return Promise.all(answers);
}

const keysOf = async (site) => ({
  search: await freshdex.keys.forSite("search", site),
  notify: await freshdex.keys.forSite("notify", site),
});
const docsKeys = await keysOf("docs");
const outsiders = {
  "no key": undefined,
  "another site's search key": docsKeys.search,
  "another site's notify key": docsKeys.notify,
};
const withoutStaff = await Promise.all(Object.values(outsiders).map((key) => walk(atStaff, key)));

process.env.STAFF_TOKEN = "staff-password";
await freshdex.crawl(staff.url, { site: "staff", auth: { bearer: { env: "STAFF_TOKEN" } } });
const staffKeys = await keysOf("staff");
const token = await freshdex.keys.admin();
const SECRETS = [
  token,
  ...Object.values(docsKeys),
  ...Object.values(staffKeys),
  "STAFF_TOKEN",
  "staff-password",
  "unannounced",
];

async function state() {
  const read = async (path) => {
    const { status, json } = await ask(`/api/admin/sites/${path}`, { authorization: `Bearer ${token}` });
    assert.equal(status, 200, path);
    return json;
  };
  const paths = ["docs", "staff"].flatMap((site) => ["settings", "keys", "runs"].map((part) => `${site}/${part}`));
  return {
    admin: await Promise.all(paths.map(read)),
    notified: await read("staff/reports/notified"),
    pages: await Promise.all(["docs", "staff"].map((site) => collect(freshdex.export({ site })))),
    counts: await freshdex.analytics.report({ site: "staff" }),
  };
}

function assertNoSecrets(answers, key) {
  for (const { route, status, text, headers } of answers) {
    assert.ok(status < 500, `${route}: ${status}`);
    const whole = text + JSON.stringify(headers);
    assert.deepEqual(
      SECRETS.filter((secret) => secret !== key && whole.includes(secret)),
      [],
      route,
    );
  }
}

const admitted = (answers) => [...new Set(answers.filter(({ status }) => status !== 401).map(({ route }) => route))];

test("every route of the API is in /openapi.json, and nothing else is", async () => {
  const { paths } = (await ask("/openapi.json")).json;
  const described = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path.replace(/\{(\w+)\}/g, ":$1")}`),
  );
  const api = routes.filter((route) => !OPEN_PAGES.test(route) && !route.startsWith("OPTIONS"));
  assert.deepEqual(described.sort(), api.sort());
});

test("to an outsider, every route answers as it did before there was a private site, and changes nothing", async () => {
  const before = await state();
  const walks = await Promise.all(Object.values(outsiders).map((key) => walk(atStaff, key)));
  for (const [who, [name, key]] of Object.entries(outsiders).entries()) {
    assertNoSecrets(walks[who], key);
    for (const [at, answer] of walks[who].entries())
      assert.deepEqual({ name, ...answer }, { name, ...withoutStaff[who][at] });
  }
  assert.deepEqual(await state(), before);
});

test("a site's key opens its own use, and no other guarded route", async () => {
  const { admin, pages } = await state();
  assert.deepEqual(admitted(await walk([...atStaff, ...atDocs], undefined, guarded)), []);
  for (const keys of [docsKeys, staffKeys]) {
    for (const [use, opened] of Object.entries({ search: [], notify: ["POST /api/notify"] })) {
      const answers = await walk([atStaff[0], ...atDocs], keys[use], guarded);
      assert.deepEqual(admitted(answers), opened);
      assertNoSecrets(answers, keys[use]);
    }
  }
  const now = await state();
  assert.deepEqual([now.admin, now.pages], [admin, pages]);
});

test("a private site's text is shown for its search key, and not for its notify key", async () => {
  const showing = async (key) => {
    const answers = await walk(atStaff, key);
    assertNoSecrets(answers, key);
    return new Set(answers.filter(({ text }) => /zillions|Salaries|Payroll/.test(text)).map(({ route }) => route));
  };
  assert.deepEqual([...(await showing(staffKeys.notify))], []);
  const shown = await showing(staffKeys.search);
  for (const route of ["GET /", "GET /api/search", "GET /api/suggest", "POST /1/indexes/*/queries"])
    assert.ok(shown.has(route), route);
});
