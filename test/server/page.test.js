import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { DomUtils, parseDocument } from "htmlparser2";
import { startServer } from "../../dist/server/server.js";
import { hub, setUp, until } from "../support/site.js";

async function serve(t, routes = hub(2), options = {}) {
  const world = await setUp(t, routes);
  const { url, close } = await startServer(world.freshdex, { port: 0, host: "127.0.0.1", ...options });
  t.after(close);
  const get = (path, headers) => fetch(url + path, { headers });
  return { ...world, get, text: async (path, headers) => (await get(path, headers)).text() };
}

test("the page says when the index is empty, still filling or has no match", async (t) => {
  const { site, crawl, text } = await serve(t);
  assert.match(await text("/?q=tea"), /nothing to search yet/);
  await crawl();
  assert.match(await text("/?q=zzzz"), /No results for “zzzz”/);
  assert.match(await text("/?q=about&page=9"), /href="\?q=about" id="previous"/);

  let release;
  site.routes["/p0"] = () => new Promise((resolve) => (release = resolve));
  const run = crawl();
  await until(() => release);
  const during = await text("/");
  release("<title>Done</title>");
  await run;
  assert.match(during, /crawl is under way, with 3 pages searchable/);
});

test("the page speaks the browser's language", async (t) => {
  const { text } = await serve(t);
  assert.match(await text("/", { "accept-language": "fi,sv-SE;q=0.8,en;q=0.5" }), /lang="sv".*<h1>Sök</);
  assert.match(await text("/", { "accept-language": "ar" }), /<html[^>]* dir="rtl"/);
});

test("a refusal is a page that gives the reason", async (t) => {
  const { get } = await serve(t);
  const refusals = [
    ["?q=a&filter=oops", 400, /NAME:VALUE/],
    [`?q=${"a".repeat(1001)}`, 413, /q: /],
    ["?site=x", 401, /site: /],
  ];
  for (const [query, status, reason] of refusals) {
    const response = await get(`/${query}`);
    assert.equal(response.status, status);
    assert.match(response.headers.get("content-type"), /^text\/html/);
    assert.match(response.headers.get("content-security-policy"), /^default-src 'none'; script-src 'self'/);
    assert.match(await response.text(), reason);
  }
});

test("a private site shows only with its key, which the form and links carry on", async (t) => {
  const { freshdex, crawl, get, text } = await serve(t);
  process.env.STAFF_TOKEN = "secret";
  await crawl({ site: "staff", auth: { bearer: { env: "STAFF_TOKEN" } } });
  assert.doesNotMatch((await text("/?q=about")) + (await text("/opensearch.xml")), /staff|word0x/);
  assert.equal((await get("/opensearch.xml?site=staff")).status, 401);

  const key = await freshdex.keys.forSite("search", "staff");
  const page = await text(`/?q=about&key=${key}`);
  for (const part of ["word0x", `name="key" value="${key}"`, `data-key="${key}"`, `opensearch.xml?key=${key}`]) {
    assert.ok(page.includes(part), part);
  }
});

test("the OpenSearch description gives public addresses that answer", async (t) => {
  const base = "https://example.com/find/";
  const { crawl, get, text } = await serve(t, hub(2), { publicUrl: base });
  await crawl({ site: "a-name-of-over-sixteen-letters" });
  const response = await get(`/${/rel="search"[^>]* href="([^"]+)"/.exec(await text("/"))[1]}`);
  assert.equal(response.headers.get("content-type"), "application/opensearchdescription+xml");
  const xml = parseDocument(await response.text(), { xmlMode: true });
  assert.equal(DomUtils.textContent(DomUtils.getElementsByTagName("ShortName", xml)), "a-name-of-over-s");
  const [results, suggestions] = DomUtils.getElementsByTagName("Url", xml).map(({ attribs }) =>
    attribs.template.replace(base, "/").replace("{searchTerms}", "welc"),
  );
  assert.match(await text(results), /1 result/);
  assert.deepEqual(JSON.parse(await text(suggestions)), ["welc", ["welcome"]]);
});

test("the widget is served compressed and cacheable", async (t) => {
  const { get, text } = await serve(t);
  const built = readFileSync(new URL("../../dist/web/widget.js", import.meta.url), "utf8");
  for (const [accepted, used] of [
    ["gzip, br", "br"],
    ["gzip, br;q=0", "gzip"],
    ["identity", null],
  ]) {
    const response = await get("/widget.js", { "accept-encoding": accepted });
    assert.equal(response.headers.get("content-encoding"), used);
    assert.equal(await response.text(), built);
  }
  const { headers } = await get("/widget.js");
  assert.equal(headers.get("content-type"), "text/javascript; charset=utf-8");
  assert.match(headers.get("cache-control"), /^public, max-age=3600/);
  assert.equal((await get("/widget.js", { "if-none-match": headers.get("etag") })).status, 304);
  const versioned = await get(`/${/src="([^"]+)"/.exec(await text("/"))[1]}`);
  assert.match(versioned.headers.get("cache-control"), /immutable/);
});
