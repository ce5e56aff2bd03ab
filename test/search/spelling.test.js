import assert from "node:assert/strict";
import { after, test } from "node:test";
import fc from "fast-check";
import { Aligner, EDITS } from "../../dist/search/edit-distance.js";
import { walkNear } from "../../dist/search/term-walk.js";
import { highlighted, many, openIndex } from "./helpers.js";

const { site, searcher, close } = openIndex();
after(close);

async function expectMended(indexed, expected) {
  for (const [query, mended] of Object.entries(expected)) {
    const { didYouMean, total } = await indexed.search(query);
    assert.deepEqual([didYouMean, total > 0], [mended ?? undefined, mended !== null], query);
  }
}

test("every kind of slip is mended to a word as the site writes it", async () => {
  const indexed = await site({
    a: "Configuration of queries and tables in ConcurrentHashMap",
    b: { language: "fr", blocks: ["La sécurité"] },
    c: { language: "ru", blocks: ["установка"] },
  });
  await expectMended(indexed, {
    "qeuries ": "queries ",
    querries: "queries",
    qeries: "queries",
    quaries: "queries",
    uqeries: "queries",
    Tabels: "Tables",
    configuratino: "configuration",
    confgiuraton: "configuration",
    concurenthashmap: "ConcurrentHashMap",
    "qeuries, tabels -zebra": "queries, tables -zebra",
    secuirte: "sécurité",
    устанвока: "установка",
  });
  assert.deepEqual((await indexed.search("tabels")).hits.map(highlighted), [["tables"]]);
});

test("a slip in a half-typed word is mended at each keystroke", async () => {
  const indexed = await site({ a: "configuration" });
  for (let length = 5; length <= 13; length++) {
    await expectMended(indexed, { ["conifguration".slice(0, length)]: "configuration" });
  }
  await expectMended(indexed, { "conifg ": null });
});

test("quoted words, short words and codes are not guessed at", async () => {
  await expectMended(await site({ a: "word18x cat wolf hello wombat marker1 pointerfive" }), {
    '"wobmat"': null,
    word17x: null,
    word1x: null,
    word81x: null,
    word18y: null,
    markerx: null,
    wrod18x: "word18x",
    cot: null,
    golf: null,
    wlof: "wolf",
    cello: null,
    pointernine: null,
  });
});

test("a word that the site has is left alone, though the query finds nothing", async () => {
  await expectMended(await site({ a: "angle grinder", b: "angel" }), { "angel grinder": null });
});

test("the other words choose between corrections", async () => {
  const indexed = await site({ ...many(5, () => "horse"), a: "house prices" });
  await expectMended(indexed, { "hovse ": "horse ", "hovse prices": "house prices" });
});

test("only the searched sites, and only their present pages, give words", async () => {
  const [first, second] = [await site({ a: "quokka", b: "numbat" }), await site({ a: "qoukka platypus" })];
  await expectMended(first, { qoukka: "quokka", platypsu: null, nubmat: "numbat" });
  assert.equal((await searcher.search([first, second], { query: "qoukka" })).didYouMean, undefined);
  assert.deepEqual(await first.suggest("plat"), []);
  await first.remove("b");
  await expectMended(first, { nubmat: null });
  assert.deepEqual([await first.suggest("num"), await first.suggest("nubmat")], [[], []]);
});

test("suggestions are whole words that go with the others, and each finds a page", async () => {
  const indexed = await site({
    ...many(3, () => "Connections are configured."),
    a: "Foreign keys use the kernel. See ConcurrentHashMap.",
    b: "foreign keys",
  });
  for (const [query, expected] of Object.entries({
    con: ["configured", "connections", "ConcurrentHashMap"],
    "foreign ke": ["foreign keys"],
    "kernel con": ["kernel ConcurrentHashMap"],
    "foriegn ke": ["foreign keys"],
    "kernle ": ["kernel"],
    "zebra con": [],
    "": [],
  })) {
    assert.deepEqual(await indexed.suggest(query), expected, query);
    for (const suggestion of expected) assert.ok((await indexed.search(`${suggestion} `)).total > 0);
  }
  assert.deepEqual(await indexed.suggest("con", 1), ["configured"]);
});

test("the walk finds every term that a scan of all terms would", () => {
  const word = fc.string({ unit: fc.constantFrom(..."abcz"), minLength: 2, maxLength: 6 });
  return fc.assert(
    fc.asyncProperty(fc.array(word, { maxLength: 60, size: "max" }), word, async (terms, typed) => {
      terms.sort();
      const found = await walkNear(async (from) => terms.find((term) => term >= from), typed, 1);
      const isNear = (term) => new Aligner(typed, EDITS).distance(term) <= 1;
      assert.ok(found.every(isNear));
      for (const term of terms.filter(isNear)) assert.ok(found.includes(term), term);
    }),
  );
});
