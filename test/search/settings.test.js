import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { parseSiteSettings } from "../../dist/site/settings.js";
import { cli, page, scratch, serveSite } from "../support/site.js";
import { highlighted, many, nameOf, openIndex } from "./helpers.js";

const { site, close } = openIndex();
after(close);

const settingsOf = (search) =>
  parseSiteSettings({ name: "a", startUrls: "https://example.com/", search }, ".", (path) => path.join(".")).search;
const siteWith = (search, pages) => site(pages, { settings: settingsOf(search) });

test("synonyms find each other, after the word itself, and each page once", async () => {
  const indexed = await siteWith(
    { synonyms: [["tv", "television"], "hr, human resources"] },
    { a: "cheap televisions", b: "cheap tv", c: "tv television", d: "human resources", e: "resources for a human" },
  );
  const { total, hits } = await indexed.search("cheap TV");
  assert.deepEqual([total, hits.map(nameOf), highlighted(hits[1])], [2, ["b", "a"], ["cheap", "televisions"]]);
  assert.equal((await indexed.search("televisions", { facets: ["type"] })).facets.type[0].count, 3);
  assert.deepEqual(await indexed.find("hr"), ["d"]);
  assert.deepEqual(await indexed.find('cheap "tv"'), ["b"]);
  await indexed.put({ f: "HR" });
  assert.ok((await indexed.find("human resources")).includes("f"));
});

test("a best bet comes first, once, and only while its page or its own title is there", async () => {
  const bestBets = [
    { queries: ["opening hours", "open"], url: "/c#hours", text: "Nine to five." },
    { queries: "shop", url: "https://shop.example.com/", title: "Our shop" },
  ];
  const indexed = await siteWith({ bestBets }, { a: "opening hours", c: { title: "Contact", blocks: ["open hours"] } });
  const { total, hits } = await indexed.search("Opening hour");
  assert.deepEqual([total, hits.map(nameOf)], [2, ["c", "a"]]);
  const [{ bestBet, title, snippet, section }] = hits;
  assert.deepEqual([bestBet, title, snippet, section.anchor], [true, "Contact", "Nine to five.", "hours"]);
  assert.deepEqual(await indexed.find("opening hours", { offset: 1 }), ["a"]);
  assert.equal(
    (await indexed.search("hours")).hits.some((hit) => hit.bestBet),
    false,
  );
  assert.equal((await indexed.search("shop")).hits[0].title, "Our shop");
  await indexed.remove("c");
  assert.deepEqual(await indexed.find("opening hours"), ["a"]);
});

test("boosts move a page past any number of others", async () => {
  const crowd = Object.fromEntries(
    Object.entries(many(500, () => "fox fox")).map(([name, text]) => [`old/${name}`, text]),
  );
  const pages = { ...crowd, "new/a": "a fox among other words" };
  for (const boosts of [{ "/new/*": 3 }, { "/old/*": 0.2 }]) {
    assert.equal((await (await siteWith({ boosts }, pages)).find("fox"))[0], "a");
  }
  const own = await site({ ...pages, b: { blocks: ["a fox among other words"], boost: 3 } });
  assert.equal((await own.find("fox"))[0], "b");
  assert.deepEqual(await (await site({ a: { blocks: ["fox fox"], boost: 0.3 }, b: "a fox" })).find("fox"), ["b", "a"]);
});

test("settings that cannot work are refused by name", () => {
  for (const [search, message] of [
    [{ synonyms: ["tv", "television"] }, /synonyms\.0: must be two or more/],
    [{ bestBets: [{ queries: "a", url: "javascript:alert(1)" }] }, /bestBets\.0\.url: must be a URL/],
    [{ bestBets: [{ url: "/a" }] }, /bestBets\.0\.queries/],
    [{ boosts: { "/a/*": 0 } }, /must be a factor/],
    [{ boosts: { archive: 2 } }, /start with \/ or \*/],
  ]) {
    assert.throws(() => settingsOf(search), message);
  }
});

test("the command line filters, counts and mends, under settings changed since the crawl", async (t) => {
  const { url } = await serveSite(t, {
    "/": page("Home", "Welcome.", ["/pets/a", "/wild/b"]),
    "/pets/a": page("Rex", "A friendly hound."),
    "/wild/b": page("Grey", "A shy hound."),
  });
  const folder = scratch();
  const configure = (more) =>
    writeFileSync(join(folder, "freshdex.yaml"), `sites:\n  - name: a\n    startUrls: ${url}\n${more}`);
  configure("");
  await cli(folder, ["crawl"]);
  configure("    search:\n      synonyms:\n        - [dog, hound]\n");
  const found = (await cli(folder, ["search", "dog", "--filter", "section:wild", "--json"])).json();
  assert.deepEqual(found.hits.map(nameOf), ["b"]);
  const { stdout } = await cli(folder, ["search", "huond", "--facet", "section"]);
  assert.match(stdout, /^Showing results for hound\n.*\nsection: pets \(1\), wild \(1\)\n$/s);
  assert.equal((await cli(folder, ["search", "--sort", "date", "--json"])).json().total, 3);
  assert.equal((await cli(folder, ["search"])).code, 2);
});
