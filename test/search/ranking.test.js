import assert from "node:assert/strict";
import { after, test } from "node:test";
import { filler, highlighted, many, openIndex } from "./helpers.js";

const { site, searcher, close } = openIndex();
after(close);

test("an exact title wins, however many pages come before it", async () => {
  const indexed = await site({
    ...many(700, (n) => ({ title: `Arrays ${n}`, blocks: [{ text: "Array", level: 2 }, "array array array"] })),
    plural: { title: "Arrays | Manual", blocks: ["array"] },
    exact: { title: "8.15. Array | Manual", blocks: filler(20) },
  });
  assert.equal((await indexed.find("array"))[0], "exact");
  assert.equal((await indexed.find("arrays"))[0], "plural");
});

for (const [how, block] of Object.entries({
  heading: { text: "Timeout", level: 2 },
  "defined term": { text: "timeout", term: true, anchor: "t" },
  signature: { text: "timeout(seconds) gives up after so long" },
})) {
  test(`a ${how} outranks mentions`, async () => {
    const indexed = await site({ a: "Set a timeout, since the timeout matters", b: { blocks: [...filler(2), block] } });
    assert.deepEqual(await indexed.find("timeout"), ["b", "a"]);
  });
}

test("words side by side outrank words apart", async () => {
  const indexed = await site({
    a: "the thread is not in any kind of pool",
    b: "the thread pool is not in any kind of",
  });
  assert.deepEqual(await indexed.find("thread pool"), ["b", "a"]);
});

test("prose outranks a list of links", async () => {
  const text = "all there is on bees and more";
  const indexed = await site({ a: { blocks: [{ text, linked: true }] }, b: text });
  assert.deepEqual(await indexed.find("bees"), ["b", "a"]);
});

test("link text ranks a page without making it match, outlives an edit, and goes with the page", async () => {
  const indexed = await site({ a: "about otters", b: "about otters" });
  await indexed.link("b", ["Otters", "beavers"]);
  await indexed.put({ b: "about otters" });
  assert.deepEqual(await indexed.find("otters"), ["b", "a"]);
  assert.deepEqual(await indexed.find("beavers"), []);
  await indexed.remove("b");
  await indexed.put({ b: "about otters" });
  assert.deepEqual(await indexed.find("otters"), ["a", "b"]);
});

test("a hit shows the best passage of a long page and names its section", async () => {
  const indexed = await site({
    a: {
      title: "Guide",
      blocks: [
        { text: "Guide", level: 1, anchor: "top" },
        "An opening about zebras.",
        ...filler(2000),
        { text: "Savanna 🦓", level: 2, anchor: "savanna" },
        ...filler(500),
        "Striped zebras graze <here>.",
      ],
    },
  });
  const [hit] = (await indexed.search("striped zebra")).hits;
  assert.deepEqual(hit, {
    site: indexed.name,
    url: "https://example.com/a",
    title: "Guide",
    snippet: "Striped zebras graze <here>.",
    highlights: [
      [0, 7],
      [8, 14],
    ],
    section: { heading: "Savanna 🦓", anchor: "savanna" },
    titleHighlights: [],
    headingHighlights: [],
    fields: { language: ["en"], type: ["html"] },
  });
  assert.equal((await indexed.search("opening")).hits[0].section, null);
});

test("every word of a long page can be shown", async () => {
  const words = Array.from({ length: 4000 }, (_, n) => `w${n}`);
  const indexed = await site({ a: words.join(" ") });
  for (const word of words.filter((_, n) => n % 7 === 0)) {
    const [hit] = (await indexed.search(word)).hits;
    assert.deepEqual(highlighted(hit), [word]);
    assert.ok(hit.snippet.length <= 202);
  }
});

test("a page asked for by its title is shown from the top", async () => {
  const blocks = ["Lemurs live in trees.", { text: "Lemurs", level: 2, anchor: "more" }];
  const [hit] = (await (await site({ a: { title: "Lemurs", blocks } })).search("lemurs")).hits;
  assert.equal(hit.section, null);
  assert.match(hit.snippet, /^Lemurs live/);
});

test("a match in the title alone shows the description", async () => {
  const indexed = await site({ a: { title: "Lemurs", description: "Who they are.", blocks: ["Text."] } });
  assert.equal((await indexed.search("lemur")).hits[0].snippet, "Who they are.");
});

test("paging over several sites reaches every hit once, whatever the page size", async () => {
  const sites = [await site(many(260, (n) => "common ".repeat(1 + (n % 9)))), await site(many(230, () => "common"))];
  const walk = async (limit) => {
    const seen = [];
    for (let offset = 0; offset <= 490; offset += limit) {
      const { total, hits } = await searcher.search(sites, { query: "common", limit, offset });
      assert.equal(total, 490);
      seen.push(...hits.map((hit) => `${hit.site} ${hit.url}`));
    }
    return seen;
  };
  const whole = await walk(1000);
  assert.equal(new Set(whole).size, 490);
  assert.deepEqual(await walk(37), whole);
});

test("the word as typed on one site comes before its completion on another", async () => {
  const sites = [
    await site({ a: { title: "Carpet" } }),
    await site({ b: "car" }),
    { id: 9999, name: "uncrawled", version: 0 },
  ];
  const { hits } = await searcher.search(sites, { query: "car" });
  assert.deepEqual(
    hits.map((hit) => hit.site),
    [sites[1].name, sites[0].name],
  );
});

test("a qualified name finds its owner's page at the member, or the page at that path", async () => {
  const member = (text) => [{ text, level: 3, anchor: text }, "Gives a String in some format."];
  const indexed = await site({
    "text/Format": { title: "Format", blocks: [...member("format"), "String format, format String"] },
    "lang/String": { title: "String", blocks: [...member("trim"), ...filler(30), ...member("format")] },
    "util/uses/List": { title: "Uses of util.List", blocks: ["util.List util.List"] },
    "awt/List": { title: "List", blocks: ["Not util.List, nor a util List."] },
    "util/List": { title: "List", blocks: ["In util.", ...filler(30)] },
  });
  const [hit] = (await indexed.search("String.format")).hits;
  assert.deepEqual([hit.title, hit.section.anchor], ["String", "format"]);
  assert.equal((await indexed.search("util::List")).hits[0].url, "https://example.com/util/List");
});

test("a title stays first at every keystroke, though its beginnings are words too", async () => {
  const indexed = await site({
    ...many(12, () => "To create one, press t or tab."),
    wanted: { title: "Create table", blocks: filler(3) },
  });
  for (const query of ["create t", "create ta", "create tab", "create tabl", "create table"]) {
    assert.equal((await indexed.find(query))[0], "wanted", query);
  }
});

test("a hit in a PDF leads to its page", async () => {
  const pdfPage = (n, first) => [first, ...filler(200)].map((text) => ({ text, anchor: `page=${n}` }));
  const indexed = await site({ a: { title: "Report", blocks: [...pdfPage(1, "Otters."), ...pdfPage(2, "Beavers.")] } });
  assert.equal((await indexed.search("otter")).hits[0].section.anchor, "page=1");
  assert.equal((await indexed.search("beaver")).hits[0].section.anchor, "page=2");
  assert.equal((await indexed.search("report")).hits[0].section.anchor, "page=1");
});
