import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { markupOf } from "../../dist/server/web/markup.js";
import { fieldsOf, targetOf } from "../../dist/web/view/hit.js";
import { resultsView } from "../../dist/web/view/results.js";
import { localeOf, TRANSLATIONS } from "../../dist/web/view/strings.js";

test("the widget is under 15 kB gzipped", () => {
  const bytes = gzipSync(readFileSync(new URL("../../dist/web/widget.js", import.meta.url))).length;
  assert.ok(bytes < 15_000, `${bytes} bytes`);
});

test("every translation has every string, with the same placeholders", () => {
  const placeholders = (strings) =>
    Object.entries({ ...strings, oneResult: "" }).map(([, text]) => text.match(/\{\w+\}/g));
  const english = localeOf("en").strings;
  for (const [language, joined] of Object.entries(TRANSLATIONS)) {
    assert.equal(joined.split("|").length, Object.keys(english).length, language);
    assert.deepEqual(placeholders(localeOf(language).strings), placeholders(english), language);
  }
});

test("a language is read from a tag as people write it, and falls back to English", () => {
  const tags = ["de-AT", "SV", "fr_CA", "fi", "", "constructor"];
  assert.deepEqual(
    tags.map((tag) => localeOf(tag).language),
    ["de", "sv", "fr", "en", "en", "en"],
  );
});

test("a filter is headed by its translation, the owner's string or its name, and never by a control's string", () => {
  const values = ["a", "b"].map((value) => ({ value, count: 1 }));
  const facets = Object.fromEntries(["type", "author", "colour", "start", "page"].map((name) => [name, values]));
  const outcome = { query: "tea", total: 2, hits: [], facets };
  const locale = localeOf("de", { author: "Verfasser" });
  const markup = markupOf(resultsView({ base: "", params: new URLSearchParams(), locale, outcome }));
  assert.deepEqual(markup.match(/(?<=<h2>)[^<]*/g), ["Dateityp", "Verfasser", "colour", "start", "page"]);
});

test("a hit leads to its section or PDF page, and only on the web", () => {
  const target = (url, anchor) => targetOf({ url, section: { heading: "", anchor } });
  assert.equal(target("https://example.com/a.pdf", "page=3"), "https://example.com/a.pdf#page=3");
  assert.equal(target("https://example.com/", "å 1%"), "https://example.com/#%C3%A5%201%25");
  assert.equal(target("https://example.com/", null), "https://example.com/");
  for (const url of ["javascript:alert(1)", " JavaScript:1", "data:text/html,a"])
    assert.equal(target(url, "a"), undefined);
});

test("a snippet does not repeat the heading above it, and keeps its marks", () => {
  const hit = { url: "https://example.com/", title: "Kettles", section: { heading: "Scale", anchor: null } };
  const shown = (snippet, highlights) =>
    markupOf(fieldsOf({ ...hit, snippet, highlights }, "en").snippet).replace(/<mark.*?>/g, "<mark>");
  assert.equal(
    shown("Scale Remove scale.", [
      [0, 5],
      [13, 18],
    ]),
    "Remove <mark>scale</mark>.",
  );
  assert.equal(shown("Scale is chalk.", []), "Scale is chalk.");
  assert.equal(shown("Scales weigh.", [[0, 6]]), "<mark>Scales</mark> weigh.");
  assert.equal(shown("Scale", [[0, 5]]), "");
});

test("a facet's link asks for a value that begins with a minus sign, and does not leave it out", () => {
  const facets = { store: ["-18", "4"].map((value) => ({ value, count: 1 })) };
  const outcome = { query: "peas", total: 2, hits: [], facets };
  const markup = markupOf(resultsView({ base: "", params: new URLSearchParams(), locale: localeOf("en"), outcome }));
  assert.deepEqual(markup.match(/(?<=filter=)[^"&]*/g).map(decodeURIComponent), ["store:\\-18", "store:4"]);
});
