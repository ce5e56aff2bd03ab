import assert from "node:assert/strict";
import { after, test } from "node:test";
import fc from "fast-check";
import { commonFolder } from "../../dist/search/attributes.js";
import { parseFilters } from "../../dist/search/filters.js";
import { many, nameOf, openIndex } from "./helpers.js";

const { site, searcher, close } = openIndex();
after(close);

const fox = (more) => ({ blocks: ["fox"], ...more });
const PAGES = {
  "docs/a": fox({ date: "2023-12-31" }),
  "docs/guide/b": fox({ date: "2024-02-29", language: "sv-se", fields: { colour: ["Red", "green"] } }),
  "docs/guide/deep/c": fox({ date: "2024-07-01", fields: { type: ["pdf"], colour: ["red"] } }),
  "blog/d": fox(),
  "docs/guide/e": fox({ fields: { section: ["News"] } }),
  "docs/api/f": { blocks: ["hen"] },
};
const counts = (values) => values.map(({ value, count }) => `${value} ${count}`).join(", ");

test("a page must have one value under every name, and none that is refused", async () => {
  const indexed = await site(PAGES, { folder: "/docs/" });
  for (const [typed, expected] of Object.entries({
    "section:guide": "b c",
    "section:blog section:news": "d e",
    "section:docs": "",
    "type:pdf": "c",
    "type:html colour:RED": "b",
    "colour:red colour:-green": "c",
    "language:sv": "b",
    "language:sv-SE": "b",
    "date:2024": "b c",
    "date:..2024-02": "a b",
    "date:2024-03..": "c",
    "date:2025..2020": "",
    "date:-2024": "a d e",
    "nothing:x": "",
    "__proto__:x": "",
    [`site:${indexed.name} type:pdf`]: "c",
    "site:other": "",
  })) {
    const found = await indexed.find("fox", { filters: parseFilters(typed.split(" ")) });
    assert.equal(found.sort().join(" "), expected, typed);
  }
});

test("a range of dates finds just the pages within it", async () => {
  const day = fc
    .date({ min: new Date("1998-01-01"), max: new Date("2012-01-01"), noInvalidDate: true })
    .map((date) => date.toISOString().slice(0, 10));
  const dates = fc.sample(day, 100);
  const indexed = await site(many(100, (n) => ({ date: dates[n] })));
  const end = fc.oneof(day, fc.constantFrom(...dates));
  await fc.assert(
    fc.asyncProperty(end, end, async (from, to) => {
      const { total } = await indexed.search("", { filters: { date: [`${from}..${to}`] }, limit: 0 });
      assert.equal(total, dates.filter((date) => date >= from && date <= to).length);
    }),
  );
});

test("a filter that cannot be read is refused with how to write it", async () => {
  assert.throws(() => parseFilters(["pdf"]), /NAME:VALUE/);
  for (const date of ["yesterday", "2024-13", "..", "1..2..3"]) {
    await assert.rejects(searcher.search([], { query: "a", filters: { date: [date] } }), /2024-01\.\.2024-06/);
  }
});

test("each filter is counted under the others, but not under itself", async () => {
  const sites = [await site(PAGES, { folder: "/docs/" }), await site({ g: fox() })];
  const all = await searcher.search(sites, { query: "fox", facets: ["*"], limit: 0 });
  assert.deepEqual([all.total, all.hits], [6, []]);
  assert.deepEqual(Object.fromEntries(Object.entries(all.facets).map(([name, values]) => [name, counts(values)])), {
    colour: "Red 2, green 1",
    date: "2024 2, 2023 1",
    language: "en 5, sv 1",
    section: "guide 2, News 1, blog 1",
    site: `${sites[0].name} 5, ${sites[1].name} 1`,
    type: "html 5, pdf 1",
  });
  const { facets } = await searcher.search(sites, {
    query: "fox",
    filters: { type: ["pdf"] },
    facets: ["type", "date", "size"],
  });
  assert.deepEqual(Object.values(facets).map(counts), ["html 5, pdf 1", "2024 1", ""]);
});

test("a filter only narrows: it never makes a word count as misspelt", async () => {
  const indexed = await site({ a: "horse", b: { blocks: ["house"], fields: { type: ["pdf"] } } });
  assert.deepEqual(await indexed.find("horse", { filters: { type: ["pdf"] } }), []);
  assert.deepEqual(await indexed.find("huose", { filters: { type: ["pdf"] } }), ["b"]);
});

test("sorting by date merges sites, newest first, and pages through them", async () => {
  const sites = [await site(PAGES), await site({ g: fox({ date: "2024-05-05" }) })];
  const page = async (offset) => (await searcher.search(sites, { query: "fox", sort: "date", offset, limit: 3 })).hits;
  assert.deepEqual([...(await page(0)), ...(await page(3))].map(nameOf), ["c", "g", "b", "a", "d", "e"]);
  assert.equal((await page(0))[0].date, "2024-07-01");
});

test("an empty query lists pages only when browsing or filtering", async () => {
  const indexed = await site(PAGES, { folder: "/docs/" });
  assert.deepEqual(await indexed.find(""), []);
  assert.deepEqual(await indexed.find("", { browse: true, offset: 4 }), ["e", "f"]);
  const [hit] = (await indexed.search(" ", { filters: { section: ["api"] } })).hits;
  assert.deepEqual([hit.snippet, hit.fields], ["hen", { section: ["api"], type: ["html"], language: ["en"] }]);
});

test("sections lie below the folder that all start URLs share", () => {
  assert.deepEqual([[], ["/a/b/"], ["/a/b/", "/a/bc/"], ["/a/", "/b/"]].map(commonFolder), ["/", "/a/b/", "/a/", "/"]);
});

test("a value that begins with a minus sign can be asked for, and left out", async () => {
  const indexed = await site({
    a: fox({ fields: { store: ["-18 C"] } }),
    b: fox({ fields: { store: ["18 C"] } }),
    c: fox(),
  });
  const found = async (filter) =>
    (await indexed.search("fox", { filters: parseFilters([filter]) })).hits.map(nameOf).sort();
  assert.deepEqual([await found("store:\\-18 C"), await found("store:--18 C")], [["a"], ["b", "c"]]);
});
