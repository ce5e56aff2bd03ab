import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { open } from "../../dist/index.js";
import { listing } from "../../dist/origin/index.js";
import { serve } from "./adapters.js";

const URL_OF_LIST = "https://example.com/people/";
const numbered = (count) => Array.from({ length: count }, (_, id) => ({ url: `${id}`, title: `Person ${id}` }));
const get = (list, path = "", headers = {}) => list.fetch(new Request(URL_OF_LIST + path, { headers }));
const read = async (list, path) => (await get(list, path)).text();
const count = (text, part) => text.split(part).length - 1;

for (const pageSize of [undefined, 2]) {
  test(`a record that leaves the list leaves the index, and the list is no hit (page size ${pageSize})`, async (t) => {
    const records = numbered(5);
    const { url } = await serve(t, (request, response) => {
      if (/^\/people\/\d/.test(request.url)) {
        response.writeHead(200, { "content-type": "text/html" }).end(`<title>Person</title><p>At ${request.url}`);
      } else if (request.url.startsWith("/people/")) list.node(request, response);
      else response.writeHead(404).end();
    });
    const list = listing({ url: `${url}/people`, records: () => records, pageSize });
    const data = mkdtempSync(join(tmpdir(), "freshdex-listing-"));
    const freshdex = await open({ data });
    t.after(() => freshdex.close().then(() => rmSync(data, { recursive: true })));
    async function crawl() {
      await freshdex.crawl(`${url}/people/`);
      const ids = [];
      for await (const page of freshdex.export()) ids.push(page.url.slice(`${url}/people/`.length));
      return ids;
    }
    assert.deepEqual(await crawl(), ["0", "1", "2", "3", "4"]);
    records.splice(1, 1);
    assert.deepEqual(await crawl(), ["0", "2", "3", "4"]);
  });
}

test("list and sitemap answer 304 until a record is deleted, and read the records once for each version", async () => {
  const records = numbered(3);
  let reads = 0;
  const list = listing({ url: URL_OF_LIST, version: () => records.length, records: () => ++reads && records });
  for (const path of ["", "sitemap.xml"]) {
    const headers = { "if-none-match": (await get(list, path)).headers.get("etag") };
    assert.equal((await get(list, path, headers)).status, 304);
    records.shift();
    assert.equal((await get(list, path, headers)).status, 200);
  }
  assert.equal(reads, 3);
});

test("text stays text, and a record with a bad URL is reported and left out", async () => {
  const errors = [];
  const records = [
    { url: `é "x"?a=1&b=<2>`, title: '<script>"&', modified: new Date("2025-02-03T07:05:09Z") },
    { url: "javascript:alert(1)" },
    { url: "https://example.org/elsewhere", modified: new Date("soon") },
  ];
  const list = listing({ url: URL_OF_LIST, title: "</title>", records: () => records, onError: (e) => errors.push(e) });
  const path = "/people/%C3%A9%20%22x%22?a=1&amp;b=%3C2%3E";
  const html = await read(list);
  assert.ok(html.includes(`<a href="${path}">&lt;script&gt;&quot;&amp;</a>`));
  assert.deepEqual([count(html, "</title>"), count(html, "<a "), errors.length], [1, 2, 1]);
  assert.deepEqual((await read(list, "sitemap.xml")).match(/<url>.*/g), [
    `<url><loc>https://example.com${path}</loc><lastmod>2025-02-03T07:05:09.000Z</lastmod></url>`,
  ]);
});

test("past 50,000 records the sitemap becomes an index", async () => {
  const list = listing({ url: URL_OF_LIST, version: () => 1, records: () => numbered(50_001) });
  assert.equal(count(await read(list), "<a "), 50_001);
  const parts = [...(await read(list, "sitemap.xml")).matchAll(/<sitemap><loc>.*\/(.*?)<\/loc>/g)];
  const sizes = await Promise.all(parts.map(async ([, path]) => count(await read(list, path), "<url>")));
  assert.deepEqual(sizes, [50_000, 1]);
  for (const path of ["sitemap.xml?page=3", "?page=2", "?page=0"]) assert.equal((await get(list, path)).status, 404);
});

test("records that fail halfway give a 500, and are read again", async () => {
  let broken = true;
  async function* records() {
    yield* numbered(2);
    if (broken) throw new Error("database down");
  }
  const list = listing({ url: URL_OF_LIST, version: () => 1, records, onError() {} });
  assert.equal((await get(list)).status, 500);
  broken = false;
  assert.equal(count(await read(list), "<a "), 2);
});
