// What every engine must do. Its terms are already analysed, so these pages use words that are their own stems.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { tagOf } from "../../dist/search/attributes.js";
import { indexEntry } from "../../dist/search/entry.js";
import { EVERY_PAGE_KEY } from "../../dist/search/keys.js";
import { documentOf, many, openIndex } from "./helpers.js";

/** `makeEngine` is a factory like `embeddedEngine` in helpers.js. */
export function engineContract(name, makeEngine, options = {}) {
  describe(`the engine contract: ${name}`, options, () => {
    const { site, engine, close } = openIndex(makeEngine);
    after(close);
    const listing = { order: "id", except: [], offset: 0, limit: 10 };
    const listed = async (id, match, more) =>
      (await engine.list(id, match, { ...listing, ...more })).pages.map((page) => page.id);
    const retrieve = (id, match, more) => engine.retrieve(id, { match, boosts: [], effort: 400, limit: 10, ...more });
    const idsOf = ({ best }) => best.map(([id]) => id);

    test("statistics follow edits and removals, and are zero without an index", async () => {
      const indexed = await site({ a: "one two", b: { language: "sv", blocks: ["ett"] } });
      await indexed.put({ a: "one two three" });
      await indexed.remove("b");
      assert.deepEqual(await engine.statistics(indexed.id), { pages: 1, words: 3, stemmings: ["english"] });
      assert.deepEqual(await engine.statistics(9999), { pages: 0, words: 0, stemmings: [] });
    });

    test("every method reads each kind of clause alike, on its own site alone", async () => {
      await site({ a: "red fox" });
      const { id } = await site({ a: "red fox", b: "fox red", c: "red hen c++ .net", d: "redFox" });
      for (const [clause, ids] of [
        ["red", [1, 2, 3, 4]],
        ["owl", []],
        [{ all: ["c++", ".net"] }, [3]],
        [{ phrase: ["red", "fox"] }, [1, 4]],
        [{ phrase: ["red", "fox"], field: "text" }, [1]],
        [{ phrase: ["red", "fox"], field: "extra" }, [4]],
        [{ any: ["hen", "redfox"] }, [3, 4]],
        [{ keep: "red", without: { any: ["hen", "redfox"] } }, [1, 2]],
      ]) {
        const counts = [
          ...(await engine.frequencies(id, [clause])),
          (await retrieve(id, clause)).total,
          (await engine.list(id, clause, listing)).total,
          (await engine.tally(id, clause)).total,
        ];
        assert.deepEqual(counts, Array(4).fill(ids.length), JSON.stringify(clause));
        assert.deepEqual(await listed(id, clause), ids);
        assert.deepEqual(idsOf(await retrieve(id, clause)).sort(), ids);
      }
      assert.deepEqual(await engine.frequencies(id, []), []);
    });

    test("candidates go by BM25 and boosts, and a boost never makes a page match", async () => {
      const indexed = await site({ a: "fox hen hen", b: "fox fox fox", c: "fox owl hen", d: "owl" });
      await indexed.link("a", ["den"]);
      const first = async (...boosts) => idsOf(await retrieve(indexed.id, "fox", { boosts }));
      assert.deepEqual(await first(), [2, 1, 3]);
      assert.deepEqual(await first({ on: "page", clause: "owl", weight: 2 }), [3, 2, 1]);
      assert.deepEqual(await first({ on: "inlinks", clause: "den", weight: 2 }), [1, 2, 3]);
    });

    test("the total is exact, and a boosted page is a candidate, however small the effort", async () => {
      const { id } = await site({ ...many(300, () => "fox"), last: "fox owl" });
      const found = await retrieve(id, "fox", { effort: 20, boosts: [{ on: "page", clause: "owl", weight: 2 }] });
      assert.deepEqual([found.total, found.best.length, found.best[0][0]], [301, 10, 301]);
    });

    test("a listing pages by id or by date", async () => {
      const { id } = await site({
        a: {},
        b: { date: "2020-01-01" },
        c: { date: "2024-01-01" },
        d: { date: "2020-01-01" },
      });
      assert.deepEqual(await listed(id, EVERY_PAGE_KEY, { except: [2], offset: 1, limit: 1 }), [3]);
      assert.deepEqual(await listed(id, EVERY_PAGE_KEY, { order: "date" }), [3, 2, 4, 1]);
      assert.deepEqual(await engine.list(id, EVERY_PAGE_KEY, { ...listing, order: "date", limit: 1 }), {
        total: 4,
        pages: [{ id: 3, date: "2024-01-01" }],
      });
    });

    test("tags are counted among the matches", async () => {
      const tagged = (text, ...tag) => ({ blocks: [text], fields: { tag } });
      const { id } = await site({ a: tagged("fox", "x", "y z"), b: tagged("fox", "x"), c: tagged("hen", "x", "w") });
      const { tags } = await engine.tally(id, "fox");
      assert.deepEqual(
        ["x", "y z", "w"].map((value) => tags.get(tagOf("tag", value))),
        [2, 1, undefined],
      );
    });

    test("completions are the commonest first, and near spellings may be half a term", async () => {
      const { id } = await site({ a: "wombat woman", b: "wombat wolf" });
      assert.deepEqual(await engine.completions(id, "wom", 5), ["wombat", "woman"]);
      assert.deepEqual(await engine.completions(id, "wo", 1), ["wombat"]);
      for (const typed of ["owmbat", "wobmat", "wombbat", "wmbat", "wonbat", "vombat"]) {
        assert.ok((await engine.nearSpellings(id, typed, 1)).includes("wombat"), typed);
      }
      assert.ok((await engine.nearSpellings(id, "wmob", 1)).includes("womb"));
      assert.deepEqual(await engine.nearSpellings(id, "wonbxt", 1), []);
      assert.ok((await engine.nearSpellings(id, "wonbxt", 2)).includes("wombat"));
    });

    test("a profile comes back as it was put", async () => {
      const indexed = await site({ a: "red fox" });
      const { digest } = indexEntry(documentOf("a", "red fox"));
      const [profile] = await engine.profiles(indexed.id, [1, 99]);
      assert.deepEqual(
        { ...profile, digest: new Uint8Array(profile.digest) },
        { id: 1, stemming: "english", words: 2, digest, depth: null, inlinks: null, inlinkDigest: null },
      );
      await indexed.link("a", ["den"]);
      assert.equal((await engine.profiles(indexed.id, [1]))[0].depth, 3);
    });

    test("an edited or removed page leaves nothing for any method to find", async () => {
      const indexed = await site({ a: "quokka fox", b: { blocks: ["numbat fox"], fields: { tag: ["x"] } } });
      await indexed.put({ a: "fox" });
      await indexed.remove("b");
      const { id } = indexed;
      for (const term of ["quokka", "numbat"]) {
        assert.deepEqual(await engine.frequencies(id, [term]), [0]);
        assert.deepEqual(await engine.completions(id, term.slice(0, 3), 5), []);
        assert.deepEqual(await engine.nearSpellings(id, `${term}x`, 1), []);
      }
      assert.equal((await engine.tally(id, "fox")).tags.has(tagOf("tag", "x")), false);
      assert.deepEqual(await engine.profiles(id, [2]), []);
    });
  });
}
