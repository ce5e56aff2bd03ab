import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Recent } from "../../dist/search/recent.js";
import { filler, highlighted, openIndex } from "./helpers.js";

const { site, close } = openIndex();
after(close);

test("nothing that a search remembered outlives an edit", async () => {
  const indexed = await site({ a: { blocks: ["Otters swim.", ...filler(400)] } });
  assert.deepEqual(highlighted((await indexed.search("ott")).hits[0]), ["Otters"]);
  await indexed.put({ a: { blocks: [...filler(400), "Ottomans and otters."] } });
  assert.deepEqual(highlighted((await indexed.search("ott")).hits[0]), ["Ottomans", "otters"]);
});

test("sites do not share what is remembered", async () => {
  const [first, second] = [await site({ a: "Badgers dig." }), await site({ a: "Badminton is played." })];
  assert.equal((await first.search("bad")).hits[0].snippet, "Badgers dig.");
  assert.equal((await second.search("bad")).hits[0].snippet, "Badminton is played.");
});

test("what is remembered stays within its room, and what is in use stays longest", () => {
  const recent = new Recent(1_000, (bytes) => bytes);
  const keys = [..."abcdefghijklmnopqrstuvwxyz"];
  for (const key of keys) {
    recent.set(key, 98);
    recent.get("a");
  }
  recent.set("outsize", 600);
  assert.deepEqual(
    ["a", "z", "outsize", ...keys.slice(1, -10)].map((key) => recent.get(key)).filter(Boolean),
    [98, 98],
  );
});

test("what is forgotten gives its room back, and takes nothing else with it", () => {
  const recent = new Recent(1_000, (bytes) => bytes);
  recent.set("12 kept", 100);
  for (let round = 0; round < 20; round++) {
    recent.set(`1 ${round}`, 300);
    recent.forget("1 ");
  }
  assert.deepEqual([recent.get("12 kept"), recent.get("1 19")], [100, undefined]);
});
