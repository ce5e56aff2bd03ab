import assert from "node:assert/strict";
import { after, test } from "node:test";
import { allDocuments, packDocument, putDocuments, readDocuments } from "../../dist/store/documents.js";
import { documentOf, filler, openIndex } from "./helpers.js";

const { site, sql, engine, close } = openIndex();
after(close);

test("a document comes back as it was put, across parts", async () => {
  const blocks = filler(900).map((text, n) => ({ text, level: n % 50 ? undefined : 2, linked: n % 7 < 2 }));
  const page = { title: "T", date: "2020-01-02", blocks: [...blocks, `x${"😀".repeat(20_000)}`] };
  const { id } = await site({ long: page, empty: {} });
  const stored = [];
  for await (const document of allDocuments(sql, id)) stored.push(document);
  assert.deepEqual(stored, [
    { id: 2, ...documentOf("empty", {}) },
    { id: 1, ...documentOf("long", page) },
  ]);
});

test("replacing or removing a document leaves none of its text", async () => {
  const indexed = await site({ a: { blocks: filler(900) }, b: "gone", c: "moved" });
  await indexed.put({ a: "short" });
  await indexed.remove("b");
  await sql.write(putDocuments(indexed.id, [{ id: 9, packed: packDocument(documentOf("c", "new")) }]));
  assert.deepEqual(await sql.all("SELECT id FROM document_parts WHERE site_id = ?", indexed.id), [
    { id: 1 },
    { id: 9 },
  ]);
  assert.equal((await readDocuments(sql, indexed.id, [1]))[0].text, "short");
});

test("compacting takes a removed page's terms out of the index's own tables", async () => {
  const indexed = await site({ a: "quokka", b: "wombat" });
  const traces = () =>
    sql.all(`SELECT 1 FROM search_${indexed.id}_text_data WHERE instr(block, CAST('quokka' AS BLOB))`);
  assert.equal((await traces()).length, 1);
  await indexed.remove("a");
  await sql.write(engine.compact(indexed.id));
  assert.deepEqual(await traces(), []);
  assert.deepEqual(await indexed.find("wombat"), ["b"]);
});

test("dropping a site removes its tables and no other's", async () => {
  const [dropped, kept] = [await site({ a: "word" }), await site({ a: "word" })];
  await sql.write(engine.drop(dropped.id));
  assert.deepEqual(await sql.all("SELECT name FROM sqlite_schema WHERE name GLOB ?", `search_${dropped.id}_*`), []);
  assert.deepEqual(await kept.find("word"), ["a"]);
});
