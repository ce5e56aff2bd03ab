import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { liteClient } from "algoliasearch/lite";
import algoliasearch4 from "algoliasearch-v4";
import { build } from "esbuild";
import { ROOT } from "../../scripts/run.js";
import { launchChromium, needs } from "../support/programs.js";
import { MARKUP, serveSites, titles } from "./served.js";

const { url, docs, key } = await serveSites({ after });
const { host } = new URL(url);
const v5 = (apiKey = "public") =>
  liteClient("any", apiKey, { hosts: [{ url: host, protocol: "http", accept: "readWrite" }] });
const v4 = algoliasearch4("any", "public", { hosts: [{ url: host, protocol: "http" }] });
const search = async (request, client = v5()) => (await client.search([{ indexName: "docs", ...request }])).results[0];

test("both client versions get pages, facets and filters, one result for each request", async () => {
  const first = {
    query: "tea",
    hitsPerPage: 1,
    page: 1,
    facets: "section",
    facetFilters: [["section:green-teas", "section:x"]],
  };
  const second = { query: "", facetFilters: ["section:-green-teas", "section:-black"] };
  for (const { results } of [
    await v5().search([first, second].map((request) => ({ indexName: "docs:date", ...request }))),
    await v4.search([first, second].map((params) => ({ indexName: "docs:date", params }))),
  ]) {
    const [{ hits, nbHits, nbPages, facets }, rest] = results;
    assert.deepEqual([titles({ hits }), nbHits, nbPages], [["Sencha"], 2, 2]);
    assert.deepEqual(facets, { section: { "green-teas": 2, black: 1 } });
    assert.equal(rest.nbHits, 2);
  }
  assert.equal((await v4.search([{ indexName: "docs", params: { query: "2024" } }])).results[0].query, "2024");
  assert.deepEqual(titles(await v4.initIndex("docs").search("matcha")), ["Matcha"]);
});

test("a facet's values are searched by the start of any word", async () => {
  const expected = [{ value: "green-teas", highlighted: "green-<em>te</em>as", count: 2 }];
  assert.deepEqual((await search({ type: "facet", facet: "section", facetQuery: "TE" })).facetHits, expected);
  assert.deepEqual((await v4.initIndex("docs").searchForFacetValues("section", "te")).facetHits, expected);
  assert.deepEqual((await search({ type: "facet", facet: "section", facetQuery: "(" })).facetHits, []);
});

test("a hit's type names what matched, under its folder or else its site", async () => {
  for (const [query, type, lvl0, path] of [
    ["matcha", "lvl1", "Green teas", "green-teas/matcha"],
    ["steeping", "lvl2", "Black", "black/assam#steep"],
    ["boiling", "content", "Black", "black/assam#steep"],
    ["peculiar", "content", "docs", "odd#%22x"],
  ]) {
    const [hit] = (await search({ query })).hits;
    assert.deepEqual([hit.type, hit.hierarchy.lvl0, hit.url], [type, lvl0, docs.url + path]);
  }
});

test("the API key opens a private site, and a filter that cannot be applied is refused", async () => {
  assert.deepEqual(titles(await search({ indexName: "staff" }, v5(key))), ["Salaries"]);
  for (const [request, message] of [
    [{ filters: "section:black" }, /^filters: /],
    [{ numericFilters: ["price>1"] }, /^numericFilters: /],
    [{ facetFilters: [["section:black", "language:en"]] }, /different facets/],
    [{ facetFilters: [["section:black", "section:-x"]] }, /negation/],
    [{ facetFilters: ["section:black", "section:x"] }, /second condition/],
    [{ facetFilters: ["black"] }, /NAME:VALUE/],
  ]) {
    await assert.rejects(search(request), { status: 400, message });
  }
});

describe("the manual's examples in Chromium", needs("chromium"), () => {
  const manual = readFileSync(join(ROOT, "docs/algolia.md"), "utf8");
  const [client, docsearch, instantsearch] = [...manual.matchAll(/```js\n(.*?)```/gs)].map(([, code]) => code);
  let browser;
  before(async () => {
    browser = await launchChromium();
  });
  after(() => browser?.close());

  /** Runs an example on a page of the crawled site. */
  async function visit(example) {
    const contents = client.replace('"search.example.com", protocol: "https"', `"${host}", protocol: "http"`) + example;
    const { outputFiles } = await build({ stdin: { contents, resolveDir: ROOT }, bundle: true, write: false });
    const boxes = ["docsearch", "box", "sections", "hits"].map((id) => `<div id="${id}"></div>`).join("");
    docs.routes["/app.js"] = { type: "text/javascript", body: outputFiles[0].text };
    docs.routes["/app"] = `<!doctype html><meta charset="utf-8">${boxes}<script src="/app.js"></script>`;
    const page = await browser.newPage();
    page.setDefaultTimeout(15_000);
    await page.route(
      ({ hostname }) => hostname !== "127.0.0.1",
      (route) => route.abort(),
    );
    await page.goto(`${docs.url}app`);
    return page;
  }

  async function assertInert(page) {
    assert.equal(await page.locator("img").count(), 0);
    assert.equal(await page.evaluate(() => window.ran), undefined);
  }

  test("DocSearch groups hits, links to sections, and shows markup as text, also in recent searches", async () => {
    const page = await visit(docsearch);
    await page.locator(".DocSearch-Button").click();
    await page.locator(".DocSearch-Input").fill("tea");
    await page.locator(".DocSearch-Hit mark").first().waitFor();
    assert.deepEqual((await page.locator(".DocSearch-Hit-source").allTextContents()).sort(), ["Black", "Green teas"]);

    await page.locator(".DocSearch-Input").fill("peculiar");
    const hit = page.locator(".DocSearch-Hit", { hasText: "Peculiar" });
    assert.equal(await hit.locator("mark").textContent(), "Peculiar");
    assert.ok((await hit.locator(".DocSearch-Hit-title").textContent()).includes(`Peculiar ${MARKUP}`));
    assert.ok((await hit.locator(".DocSearch-Hit-path").textContent()).includes(`Odd ${MARKUP}`));
    await assertInert(page);
    await hit.locator("a").click();
    await page.waitForURL(`${docs.url}odd#%22x`);

    await page.goto(`${docs.url}app`);
    await page.locator(".DocSearch-Button").click();
    assert.equal(await page.locator(".DocSearch-Hit-title").textContent(), `Part ${MARKUP}`);
    await assertInert(page);
  });

  test("InstantSearch browses, refines, searches a facet, and escapes markup exactly once", async () => {
    const page = await visit(instantsearch);
    const shown = (selector, count) =>
      page.waitForFunction(([all, length]) => document.querySelectorAll(all).length === length, [selector, count]);
    await shown(".ais-Hits-item", 5);
    await page.locator("#box input").fill("peculiar");
    await shown(".ais-Hits-item", 1);
    const text = MARKUP.replace("__ais-highlight__", "").trim();
    assert.equal((await page.locator("#hits a").textContent()).trim(), `Odd ${text}`);
    assert.deepEqual(await page.locator("#hits mark").allTextContents(), ["Peculiar"]);
    await assertInert(page);

    await page.locator("#box input").fill("tea");
    await page.getByLabel("green-teas").click();
    await shown(".ais-Hits-item", 2);
    assert.deepEqual(await page.locator(".ais-RefinementList-count").allTextContents(), ["2", "1"]);
    await page.locator("#sections input[type=search]").fill("bl");
    assert.equal(await page.locator("#sections mark").textContent(), "bl");
  });
});
