import assert from "node:assert/strict";
import { after, test } from "node:test";
import fc from "fast-check";
import { UsageError } from "../../dist/errors.js";
import { LIMITS } from "../../dist/limits.js";
import { highlighted, openIndex } from "./helpers.js";

const { site, searcher, close } = openIndex();
after(close);

async function expectPages(pages, expected) {
  const indexed = await site(pages);
  for (const [query, names] of Object.entries(expected)) {
    assert.equal((await indexed.find(query)).sort().join(" "), names, query);
  }
  return indexed;
}

test("only pages with all the words match", () =>
  expectPages(
    { a: "red apples", b: "green apples", c: "red cars" },
    { apple: "a b", "RED apple": "a", "green cars": "", "red zebra": "", "": "", "?!": "" },
  ));

test("title and description match, but a URL does not", () =>
  expectPages(
    { walrus: { title: "Seals", description: "Arctic life" } },
    { seal: "walrus", arctic: "walrus", walrus: "" },
  ));

test("phrases and exclusions narrow a query", () =>
  expectPages(
    { a: "a foreign key", b: "the key is foreign", c: "foreign key tables", d: "run it with -v" },
    {
      '"foreign key"': "a c",
      "“foreign key”": "a c",
      '"foreign key': "a c",
      "foreign-key": "a c",
      "foreign -table": "a b",
      'key -"foreign key"': "b",
      "key -zebra": "a b c",
      "key - table": "c",
      "-v": "d",
    },
  ));

test("the last word is completed when it finds little as it is", () =>
  expectPages(
    { a: "running a car", b: "carpet", c: "item10", d: "create index", e: "create val_ind" },
    {
      runni: "a",
      carp: "b",
      car: "a b",
      "car ": "a",
      "carp ": "",
      "runni car": "",
      item1: "",
      "create ind": "d e",
      '"carp"': "",
    },
  ));

test("a rare completion is found when the other words call for it", () => {
  const common = [..."abcdefghijkl"].map((letter) => `pre${letter}x`).join(" ");
  return expectPages({ a: common, b: common, c: "salted pretzel" }, { "salted pre": "c" });
});

test("identifiers are found whole and by their parts", async () => {
  const indexed = await expectPages(
    {
      a: "Use ConcurrentHashMap here",
      b: "See pg_stat_activity",
      c: "C++ and .NET",
      d: "C nets",
      e: "C# array.length",
    },
    {
      concurrenthashmap: "a",
      "hash map": "a",
      HashMap: "a",
      MapHash: "",
      '"use concurrenthashmap here"': "a",
      pg_stat_activity: "b",
      stat_activity: "b",
      pg_stat_act: "b",
      activities: "b",
      "c++": "c",
      "C#": "e",
      "c ": "d",
      ".NET": "c",
      ".length": "e",
    },
  );
  await indexed.put({ f: "A HashMap" });
  assert.deepEqual((await indexed.search("HashMap")).hits.map(highlighted), [["HashMap"], ["ConcurrentHashMap"]]);
});

test("accents, width and composition make no difference", () =>
  expectPages(
    {
      a: { language: "fr", blocks: ["Les activités du café"] },
      b: { language: "de", blocks: ["Die Straße"] },
      c: "ｗｉｄｅ ﬁsh, hy\u00adphen, nai\u0308ve",
    },
    { cafe: "a", "CAFE\u0301": "a", activites: "a", strasse: "b", "wide fish hyphen": "c", naïve: "c" },
  ));

test("words are stemmed in the language of their page", () =>
  expectPages(
    {
      en: { language: "", blocks: ["connections"] },
      sv: { language: "sv-se", blocks: ["flickorna"] },
      de: { language: "de", blocks: ["Häusern"] },
      fr: { language: "fr", blocks: ["chevaux"] },
      es: { language: "es", blocks: ["canciones"] },
      ru: { language: "ru", blocks: ["книгами"] },
    },
    { "connected ": "en", "flicka ": "sv", "Haus ": "de", "cheval ": "fr", "cancionés ": "es", "книга ": "ru" },
  ));

test("a page that declares no language is stemmed in the one it is written in", () =>
  expectPages(
    {
      sv: { language: "", blocks: ["Det är inte lätt att hitta flickorna och deras hund"] },
      de: { language: "", blocks: ["Die Katze ist nicht in den Häusern und auch nicht hier"] },
      en: { language: "", blocks: ["The die is cast, and that is the end of connections"] },
    },
    { "flicka ": "sv", "Haus ": "de", "connected ": "en" },
  ));

test("a word typed without its accents finds, and marks, all of its forms", async () => {
  const french = (text) => ({ language: "fr", blocks: [text] });
  const indexed = await site({ a: french("la sécurité"), b: french("les sécurités") });
  assert.deepEqual((await indexed.search("securite ")).hits.map(highlighted), [["sécurité"], ["sécurités"]]);
});

test("every language that has a stemmer can be indexed and searched", async () => {
  const tags = "ar da de es fi fr ga hu id it lt nb nl nn no pt ro ru sv tr zz".split(" ");
  const indexed = await site(
    Object.fromEntries(tags.map((language) => [language, { language, blocks: ["Informationen"] }])),
  );
  assert.equal((await indexed.search("informationen")).total, tags.length);
});

test("words are found in scripts without spaces", async () => {
  const indexed = await expectPages(
    {
      ja: "東京都の天気はJavaで調べる",
      zh: "我们使用数据库管理系统",
      ko: "데이터베이스를 사용합니다",
      th: "ภาษาไทยง่ายมาก",
    },
    {
      東京: "ja",
      東京の天気: "ja",
      java: "ja",
      都: "ja",
      大阪: "",
      数据库: "zh",
      系统数据库: "zh",
      '"数据库管理"': "zh",
      데이터베이스: "ko",
      데이터베이스는: "ko",
      天気を東京で: "ja",
      ไทย: "th",
      ง่าย: "th",
    },
  );
  assert.deepEqual((await indexed.search("数据库")).hits.map(highlighted), [["数据库"]]);
  assert.deepEqual((await indexed.search("都")).hits.map(highlighted), [["都"]]);
});

test("a question gets the best partial matches when no page has all of it", async () => {
  const indexed = await site({ a: "Reset your password", b: "Password rules", c: "How do I cook?" });
  assert.deepEqual(await indexed.find("How do I reset my password?"), ["a"]);
  assert.deepEqual(await indexed.find("How do I reset a forgotten password?"), ["a", "b"]);
  assert.deepEqual(await indexed.find('reset forgotten "password rules" today'), ["b"]);
});

test("what is edited out or removed leaves no trace, not even as a completion", async () => {
  const indexed = await site({ a: "quokka wombat", b: "numbat" });
  await indexed.put({ a: "wombat" });
  await indexed.remove("b");
  for (const query of ["quokka", "quok", "numbat", "numb"]) assert.equal((await indexed.search(query)).total, 0, query);
  assert.deepEqual(await indexed.find("wombat"), ["a"]);
});

test("any string is a valid query, on any text", async () => {
  const pieces = [
    '"',
    "-",
    "*",
    "(",
    ":",
    "^",
    "=",
    "~",
    " ",
    "\0",
    "\ud800",
    "\udc00",
    "\u0301",
    "OR",
    "NEAR",
    "a",
    "é",
  ];
  const unit = fc.oneof(
    fc.constantFrom(...pieces, "東", "ー", "_", ".", "++", "#", "😀"),
    fc.string({ unit: "binary", maxLength: 2 }),
  );
  const indexed = await site({});
  const check = async (text) => {
    await indexed.put({ a: { title: text, blocks: [`a ${text.replaceAll("\n", " ")}`] } });
    const { query, total, hits } = await indexed.search(text);
    assert.equal(query, text);
    assert.equal(hits.length, total);
    for (const hit of hits) assert.ok(highlighted(hit).every(Boolean));
  };
  await fc.assert(fc.asyncProperty(fc.string({ unit, maxLength: 12 }), check), { numRuns: 400 });
  for (const repeated of ["a ", "a-", "a -b ", "東", '"a" ', "aB"])
    await check(repeated.repeat(999).slice(0, LIMITS.queryChars));
});

test("an overlong query and bad paging are refused by name", async () => {
  const bad = [
    { query: "a".repeat(LIMITS.queryChars + 1) },
    { limit: -1 },
    { limit: 1.5 },
    { limit: 1e9 },
    { offset: -1 },
    { sort: "size" },
    { filters: { date: Array(6).fill("2020..") } },
    { facets: "type" },
    { filters: { type: [1] } },
    { filters: { type: Array(101).fill("a") } },
  ];
  for (const request of bad) {
    await assert.rejects(
      searcher.search([], { query: "a", ...request }),
      (error) => error instanceof UsageError && error.message.startsWith(Object.keys(request)[0]),
    );
  }
});
