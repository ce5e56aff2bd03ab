// What only a site of many pages reaches, tried here with the thresholds set low.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { packedRows } from "../../dist/crawl/packed-rows.js";
import { inPackingOrder, PAGE_BYTES } from "../../dist/store/page-packing.js";
import { connect } from "../../dist/store/sqlite-file.js";
import { TextTable } from "../../dist/text-table.js";

const BLANK = { id: 0, name: "", note: null, size: null, distance: Infinity, done: false };
const text = fc.oneof(fc.string({ unit: "grapheme" }), fc.constantFrom("page", "x".repeat(300_000), "\0", "日本語"));
const number = fc.oneof(fc.integer(), fc.constant(-(2 ** 31)), fc.double({ noNaN: true }).filter(Boolean));
const values = {
  id: number,
  name: text,
  note: fc.option(text),
  size: fc.option(number),
  distance: number,
  done: fc.boolean(),
};
const edit = fc.tuple(fc.nat(), fc.record(values, { requiredKeys: [] }));
const plain = (row) => Object.fromEntries(Object.keys(BLANK).map((field) => [field, row[field]]));

test("a packed row reads back what was written to it, and to no other", () => {
  const openTable = packedRows(BLANK);
  const property = (mostPlain, given, edits) => {
    const addRow = openTable(mostPlain);
    const expected = [...given, ...Array(1_100).fill(BLANK)].map(plain);
    const rows = expected.map((record) => addRow(Object.values(record)));
    for (const [place, changes] of edits) {
      Object.assign(rows[place % rows.length], changes);
      Object.assign(expected[place % rows.length], changes);
    }
    assert.deepEqual(rows.map(plain), expected);
  };
  fc.assert(fc.property(fc.nat(20), fc.array(fc.record(values)), fc.array(edit, { maxLength: 60 }), property));
});

test("a text table tells apart 300,000 URLs that differ in a digit, and knows no other", () => {
  const table = new TextTable(10);
  const url = (number) => `https://example.com/item/${number}/`;
  for (let number = 1; number <= 300_000; number++) table.set(url(number), number);
  for (let number = 1; number <= 600_000; number++) assert.equal(table.get(url(number)), number > 300_000 ? 0 : number);
  assert.deepEqual(
    [url(5), url(500), "new", "new"].map((key) => table.count(key)),
    [6, 501, 1, 2],
  );
});

test("rows of a few kilobytes fill the database's pages", () => {
  const sizes = fc.sample(fc.noBias(fc.integer({ min: 300, max: 12_000 })), { numRuns: 1_200, seed: 1 });
  const rows = [...sizes, 20_000, 100_000].map((size, id) => [id, new Uint8Array(size)]);
  const db = connect(":memory:");
  db.exec(`PRAGMA page_size = ${PAGE_BYTES}; CREATE TABLE t (id INTEGER, data BLOB)`);
  for (const row of inPackingOrder(rows)) db.prepare("INSERT INTO t VALUES (?, ?)").run(row);
  const [ids, bytes] = db.prepare("SELECT count(DISTINCT id), sum(length(data)) FROM t").raw().get();
  assert.equal(ids, rows.length);
  assert.ok(bytes / (db.pragma("page_count", { simple: true }) * PAGE_BYTES) > 0.95);
});
