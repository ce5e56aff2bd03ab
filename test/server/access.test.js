import assert from "node:assert/strict";
import { after, test } from "node:test";
import { clientOf } from "../../dist/server/address.js";
import { RateLimiter } from "../../dist/server/rate-limit.js";
import { cli, page, setUp, startCli, until } from "../support/site.js";
import { listen, serveSites, titles } from "./served.js";

const { ask, url, freshdex, docs, shop, staff, key, data } = await serveSites({ after });
const ALLOW = "access-control-allow-origin";

/** Every route that can name a site. */
const routesFor = (site) => [
  [`/?q=tea&site=${site}`],
  [`/opensearch.xml?site=${site}`],
  [`/api/search?q=tea&site=${site}`],
  [`/api/suggest?q=te&site=${site}`],
  ["/api/events?", { type: "query", query: "tea", site }],
  ["/1/indexes/*/queries?", { requests: [{ indexName: "docs" }, { indexName: site }] }],
  [`/1/indexes/${site}/query?`, {}],
  [`/1/indexes/${site}/facets/site/query?`, {}],
];

test("without its key, a private site gets the same answer as a missing one on every route", async () => {
  const wrong = await freshdex.keys.forSite("search", "docs");
  for (const [index, [path, body]] of routesFor("staff").entries()) {
    const [otherPath, otherBody] = routesFor("other")[index];
    const hidden = await ask(`${path}&key=${wrong}`, { body });
    const missing = await ask(`${otherPath}&key=${wrong}`, { body: otherBody });
    assert.deepEqual([hidden.status, hidden.headers["www-authenticate"]], [401, "Bearer"], path);
    assert.equal(hidden.text.replaceAll("staff", "other"), missing.text, path);
    assert.ok((await ask(`${path}&key=${key}`, { body })).status < 300, path);
  }
});

test("a private site's name, words, counts and origin show nowhere else", async () => {
  for (const path of [
    "/",
    "/opensearch.xml",
    "/openapi.json",
    "/api/suggest?q=zill",
    "/api/search?q=zillons",
    "/api/search?q=tea&facet=*",
    "/api/search?filter=site:staff&facet=site",
  ]) {
    const { status, text } = await ask(path);
    assert.equal(status, 200, path);
    assert.doesNotMatch(text, /staff|salaries|zillions/i, path);
  }
  assert.equal((await ask("/api/search?q=tea")).json.total, 4);
  const { status, headers } = await ask("/api/search?q=tea", { origin: staff.origin });
  assert.deepEqual([status, headers[ALLOW]], [403, undefined]);
});

test("a key in a header opens its site, and only the admin token opens the query report", async () => {
  assert.equal((await ask("/api/search?q=tea", { authorization: `bearer ${key}` })).json.total, 5);
  const token = await freshdex.keys.admin();
  assert.equal((await ask("/api/queries?site=staff", { authorization: `Bearer ${key}` })).status, 401);
  assert.equal((await ask(`/api/queries?site=staff&key=${token}`)).status, 401);
  const report = await ask("/api/queries?site=docs", { authorization: `Bearer ${token}`, origin: docs.origin });
  assert.deepEqual([report.status, report.headers[ALLOW]], [200, undefined]);
});

test("a site's origin reads that site's results and no other's", async () => {
  const own = await ask("/api/search?q=tea", { origin: shop.origin });
  assert.deepEqual([titles(own.json), own.headers[ALLOW], own.headers.vary], [["Kettles"], shop.origin, "origin"]);
  assert.deepEqual((await ask("/api/suggest?q=senc", { origin: shop.origin })).json.suggestions, []);
  for (const [path, body] of routesFor("docs").slice(2)) {
    assert.equal((await ask(path, { body, origin: shop.origin })).status, 403, path);
    for (const origin of ["https://other.example", "null", `${docs.origin}.example`]) {
      const { status, headers } = await ask(path, { body, origin });
      assert.deepEqual([status, headers[ALLOW]], [403, undefined], path);
    }
  }
  assert.equal((await ask("/api/search?q=tea", { origin: url })).json.total, 4);
  assert.equal((await ask("/api/search?limit=x", { origin: docs.origin })).headers[ALLOW], docs.origin);
});

test("a preflight passes from a site's origin, or when it announces a key", async () => {
  const preflight = async (origin, asked) =>
    (await ask("/api/events", { method: "OPTIONS", origin, "access-control-request-headers": asked })).headers[ALLOW];
  assert.equal(await preflight(docs.origin, "content-type"), docs.origin);
  assert.equal(await preflight("https://other.example", "content-type"), undefined);
  assert.equal(await preflight(staff.origin, "authorization"), staff.origin);
});

test("allowedOrigins set by another process holds for the very next request", async () => {
  const found = async (origin) => (await ask("/api/search?q=tea", { origin })).json.total;
  const allow = (value) => cli(data, ["crawl", "shop", "--data", data, "--set", `allowedOrigins=${value}`]);
  assert.equal(await found("https://www.example.com"), undefined);
  await allow("WWW.Example.com/page");
  assert.deepEqual([await found("https://www.example.com"), await found("https://example.com")], [1, undefined]);
  await allow("*");
  assert.equal(await found("https://example.com"), 1);
  assert.match((await allow("https://*.example.com")).stderr, /allowedOrigins.*name each origin in full/);
});

test("a server on an empty folder sees the first site that another process crawls", async (t) => {
  const fresh = await setUp(t, { "/": page("Home", "Some tea.") });
  const server = await listen(t, fresh.freshdex);
  assert.equal((await server.ask("/api/search?q=tea")).json.total, 0);
  await cli(fresh.data, ["crawl", fresh.site.url, "--data", fresh.data]);
  assert.equal((await server.ask("/api/search?q=tea")).json.total, 1);
});

test("a server on loopback answers only to this machine's names", async () => {
  for (const [status, hosts] of [
    [200, ["localhost:7373", "LOCALHOST", "127.0.0.1", "[::1]:7373"]],
    [403, ["search.example", "localhost.example", "127.0.0.1.example"]],
  ]) {
    for (const host of hosts) assert.equal((await ask("/healthz", { host })).status, status, host);
  }
});

test("a public URL adds its host, its origin and a prefix that the proxy may keep or strip", async (t) => {
  const proxied = await listen(t, freshdex, { publicUrl: "https://search.example/find" });
  const headers = { host: "search.example", origin: "https://search.example" };
  for (const path of ["/api/search?q=tea", "/find/api/search?q=tea"]) {
    assert.equal((await proxied.ask(path, headers)).json.total, 4);
  }
  assert.equal((await proxied.ask("/find?q=tea", headers)).headers.location, "/find/?q=tea");
  assert.equal((await proxied.ask("/openapi.json")).json.servers[0].url, "https://search.example/find");
  assert.equal((await proxied.ask("/healthz", { host: "other.example" })).status, 403);
});

test("a client past its rate gets a 429 that its page can read, and others go on", async (t) => {
  const limited = await listen(t, freshdex, { rateLimit: 3 });
  const statuses = [];
  for (let count = 0; count < 4; count++) statuses.push((await limited.ask("/api/search?q=tea")).status);
  assert.deepEqual(statuses, [200, 200, 200, 429]);
  const { headers } = await limited.ask("/api/suggest?q=te", { origin: docs.origin });
  assert.ok(headers["retry-after"] > 0 && headers["retry-after"] <= 20);
  assert.equal(headers[ALLOW], docs.origin);
  assert.equal((await limited.ask("/healthz")).status, 200);

  const batch = { body: { requests: Array(3).fill({ indexName: "docs" }) }, "x-forwarded-for": "192.0.2.1" };
  assert.equal((await limited.ask("/1/indexes/*/queries", batch)).status, 200);
  assert.equal((await limited.ask("/1/indexes/*/queries", batch)).status, 429);
});

test("X-Forwarded-For is believed only in its last entry, from a local or trusted proxy", () => {
  assert.equal(clientOf("::1", undefined, false), "local");
  assert.equal(clientOf("127.0.0.1", "192.0.2.9, 192.0.2.1:4711", false), "192.0.2.1");
  assert.equal(clientOf("::ffff:192.0.2.5", "192.0.2.1", false), "192.0.2.5");
  assert.equal(clientOf("192.0.2.5", "192.0.2.1", true), "192.0.2.1");
  assert.equal(clientOf("192.0.2.5", "local", true), "192.0.2.5");
  assert.equal(clientOf("2001:db8::1", undefined, false), clientOf("::1", "[2001:db8::2]:80", false));
});

test("a bucket refills with time, and only clients long unheard from are forgotten", () => {
  const limiter = new RateLimiter(() => 1);
  assert.deepEqual(
    [0, 15_000, 60_000].map((at) => limiter.take("busy", at)),
    [0, 45, 0],
  );
  limiter.take("quiet", 60_000);
  for (let client = 0; client < 50_000; client++) {
    limiter.take(String(client), 60_000);
    assert.equal(limiter.take("busy", 60_000), 60);
  }
  assert.equal(limiter.take("quiet", 60_000), 0);
});

test("serve passes its flags on to the server", async (t) => {
  const flags = ["--port", "0", "--rate-limit", "1", "--public-url", "search.example/find", "--trust-proxy"];
  const { output } = startCli(t, data, ["serve", "--data", data, "--json", ...flags]);
  const served = JSON.parse(await until(() => output.stdout)).url;
  assert.equal((await fetch(`${served}/find/api/search?q=tea`)).status, 200);
  assert.equal((await fetch(`${served}/find/api/search?q=tea`)).status, 429);
});
