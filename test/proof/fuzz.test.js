// Any input gives a result or a refusal: never another exception, a 500 or a hang.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { runInThisContext } from "node:vm";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { Refusal, UsageError } from "../../dist/errors.js";
import { parseSitemap } from "../../dist/extract/sitemap.js";
import { docx, lines, office, openDocument, paragraph, pdf, relationships } from "../extract/documents-files.js";
import { serveSites } from "../server/served.js";
import { forAll, mutated, mutatedBytes, soup } from "./inputs.js";
import { PAGE, PARSERS, readDocument } from "./parsers.js";

const failures = [];
const { ask } = await serveSites({ after }, { rateLimit: 0, onError: (message) => failures.push(message) });

async function readOrRefused(read) {
  try {
    await read();
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof UsageError)) throw error;
  }
}

/** Linear work on a run of this length takes milliseconds, and quadratic work from several seconds to minutes. */
const RUN_CHARS = 200_000;
const HANG_MS = 20_000;
/** A test's own timeout cannot interrupt a regular expression. */
function interruptibly(work) {
  globalThis.work = work;
  return runInThisContext("work()", { timeout: HANG_MS });
}

for (const [name, { pieces, starts = [], read }] of Object.entries(PARSERS)) {
  test(`${name} is read or refused, whatever it holds`, () => {
    const text = fc.tuple(fc.constantFrom("", ...starts), soup(pieces)).map((parts) => parts.join(""));
    return forAll(text, (input) => readOrRefused(() => read(input)));
  });

  test(`${name} with a long run of one character does not hang`, async () => {
    for (const start of ["", ...starts]) {
      for (const piece of pieces.split("|").filter(({ length }) => length === 1)) {
        const text = `${start}${piece.repeat(RUN_CHARS)}! !`;
        await assert.doesNotReject(
          readOrRefused(() => interruptibly(() => read(text))),
          JSON.stringify([start, piece]),
        );
      }
    }
  });
}

const XML = soup('<|>|/>|</|"|="|&#|99999999999|-1|<![CDATA[|<w:p>|</w:p>|<c>|<row>|<text:p>|../');
const SHEET =
  '<worksheet><sheetData><row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" s="0"><v>45000.5</v></c></row></sheetData></worksheet>';
const workbook = (sheet) =>
  office("xl/workbook.xml", {
    "xl/workbook.xml": '<workbook><sheets><sheet name="Tea" r:id="r0"/></sheets></workbook>',
    "xl/_rels/workbook.xml.rels": relationships(
      ["worksheet", "s.xml"],
      ["sharedStrings", "t.xml"],
      ["styles", "y.xml"],
    ),
    "xl/s.xml": sheet,
    "xl/t.xml": "<sst><si><t>Sencha</t></si></sst>",
    "xl/y.xml": '<styleSheet><cellXfs><xf numFmtId="22"/></cellXfs></styleSheet>',
  });
const slides = (slide) =>
  office("ppt/p.xml", {
    "ppt/p.xml": '<p:presentation><p:sldIdLst><p:sldId r:id="r0"/></p:sldIdLst></p:presentation>',
    "ppt/_rels/p.xml.rels": relationships(["slide", "s.xml"]),
    "ppt/s.xml": slide,
  });

for (const [name, [build, source]] of Object.entries({
  Word: [docx, `${paragraph("Tea")}<w:tbl><w:tr><w:tc>${paragraph("Sencha")}</w:tc></w:tr></w:tbl>`],
  Excel: [workbook, SHEET],
  PowerPoint: [slides, `<p:sld>${paragraph("Tea", "a")}</p:sld>`],
  OpenDocument: [
    openDocument,
    '<office:text><text:h text:outline-level="2">Tea</text:h><text:p>A<text:s text:c="3"/>b</text:p></office:text>',
  ],
  PDF: [(content) => pdf([content]), lines(["Tea", 20], "Sen-", "cha")],
})) {
  test(`a damaged ${name} file is read or refused`, async () => {
    await readDocument(build(source));
    const file = fc.oneof(
      mutated(source, XML).map((text) => build(text)),
      mutatedBytes(build(source)),
    );
    await forAll(file, (bytes) => readOrRefused(() => readDocument(bytes)));
  });
}

test("a damaged sitemap is refused, or lists only web addresses", () => {
  const source = `<urlset><url><loc>${PAGE}</loc><lastmod>2024-05-06</lastmod></url><url><loc>/b</loc></url></urlset>`;
  return forAll(
    fc.oneof(
      mutated(source, XML).map((text) => Buffer.from(text)),
      mutatedBytes(gzipSync(source)),
    ),
    (bytes) =>
      readOrRefused(async () => {
        for (const { url } of (await parseSitemap(bytes, PAGE)).entries)
          assert.match(new URL(url).protocol, /^https?:$/);
      }),
  );
});

const query = soup('tea|te|sencha| | |"|-|OR|AND|NEAR(|*|^|a.b|site:|C++');
const name = fc.constantFrom("site", "section", "date", "type", "language", "*", "__proto__", "constructor", "");
const filter = fc
  .tuple(name, fc.oneof(fc.constantFrom("docs", "-black", "2021..2024", "", " "), query))
  .map((pair) => pair.join(":"));

async function assertAnswered(path, options) {
  const { status } = await ask(path, options);
  assert.ok([200, 400, 401, 413].includes(status), `${status} ${failures.at(-1)}`);
}

test("any search over HTTP gets an answer or a refusal", () => {
  const path = fc.constantFrom("/api/search", "/api/suggest", "/");
  const parameters = fc.record(
    { q: query, filter, facet: name, offset: fc.nat(), sort: fc.constant("date"), browse: fc.boolean() },
    { requiredKeys: ["q"] },
  );
  return forAll(fc.tuple(path, parameters), ([route, given]) =>
    assertAnswered(`${route}?${new URLSearchParams(given)}`),
  );
});

test("a query of signs that make no word has no suggestions", async () => {
  for (const q of ["_", "___", "\u0301", '"_']) {
    assert.deepEqual((await ask(`/api/suggest?q=${encodeURIComponent(q)}`)).json, { query: q, suggestions: [] });
  }
});

test("an Algolia filter without a value filters nothing", async () => {
  const total = async (facetFilters) => (await ask("/1/indexes/docs/query", { body: { facetFilters } })).json.nbHits;
  assert.deepEqual([await total(["section:"]), await total([["section:", "section:black"]])], [5, 1]);
});

test("any Algolia request gets an answer or a refusal", () => {
  const fields = {
    indexName: fc.constantFrom("docs", "docs:date"),
    query,
    facets: fc.array(name, { maxLength: 3 }),
    facetFilters: fc.array(fc.oneof(filter, fc.array(filter, { maxLength: 2 })), { maxLength: 2 }),
    type: fc.constantFrom("facet", "default"),
    facet: name,
    facetQuery: query,
    highlightPreTag: soup("$&|<b>"),
    page: fc.nat(3),
    hitsPerPage: fc.nat(20),
    params: soup('query=|facets=|facetFilters=|page=|filters=|params=|&|[|]|null|{}|"a:b"'),
  };
  const sound = fc.record(fields, { requiredKeys: ["indexName"] });
  const unsound = fc
    .tuple(sound, fc.constantFrom(...Object.keys(fields)), fc.jsonValue())
    .map(([request, field, value]) => ({ ...request, [field]: value }));
  return forAll(fc.oneof(sound, unsound), (request) =>
    assertAnswered("/1/indexes/*/queries", { body: { requests: [request] } }),
  );
});
