import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { needsMediaWiki, startMediaWiki } from "./mediawiki.js";
import { changes, NO_CHANGES, ownerOf } from "./owner.js";

const at = (title) => `/mediawiki/index.php/${title}`;

test("a real MediaWiki, with default settings", needsMediaWiki(), async (t) => {
  const wiki = await startMediaWiki(t);
  for (const [title, text] of Object.entries({
    "Main Page": "See [[Heron]], [[Ardea]], [[Edit distance]], [[History]], [[Журавль]] and [[Unwritten]].",
    Heron: "It wades in shallows.\n== Diet ==\nFish.\n[[Category:Birds]]",
    Ardea: "#REDIRECT [[Heron]]",
    "Edit distance": "Counts substitutions.",
    History: "Founded by ringers.",
    Журавль: "Серая птица.\n[[Category:Birds]]",
    "Category:Birds": "All that has feathers.",
  })) {
    await wiki.edit(title, text);
  }
  const owner = ownerOf(wiki);

  await t.test("each article is one hit, and nothing else is", async () => {
    const report = await owner.crawl();
    assert.deepEqual([report.outcome, report.errors], ["complete", 0]);
    const pages = await owner.pages();
    assert.deepEqual(
      pages.map(({ path }) => path).sort(),
      ["Category:Birds", "Edit_distance", "Heron", "History", "Main_Page", "Журавль"].map(at),
    );
    const { title, text } = pages.find(({ path }) => path === at("Heron"));
    assert.equal(title, "Heron");
    assert.match(text, /^(?:Heron\s+)?It wades in shallows\.\s+Diet\s+Fish\.$/);
    assert.deepEqual(
      wiki.requested().filter((path) => /action=|oldid=|UserLogin|Random/.test(path)),
      [],
    );
  });

  await t.test("an untouched recrawl changes nothing", async () => {
    assert.deepEqual(changes(await owner.crawl()), NO_CHANGES);
  });

  await t.test("an edit and a deletion show after the next crawl", async () => {
    // Last-Modified counts whole seconds.
    await sleep(1000);
    await wiki.edit("Heron", "It nests in treetops.\n[[Category:Birds]]");
    await wiki.remove("History");
    assert.deepEqual(changes(await owner.crawl()), { ...NO_CHANGES, updated: 1, removed: 1 });
    assert.deepEqual(await owner.find("treetops"), [at("Heron")]);
    assert.deepEqual(await owner.find("ringers"), []);
  });

  await t.test("a wiki that requires a login gives no hits, and the report says why", async () => {
    wiki.configure("$wgGroupPermissions['*']['read'] = false;");
    const stranger = ownerOf(wiki);
    assert.match((await stranger.crawl()).message, /sign/);
    assert.deepEqual(await stranger.pages(), []);
  });
});
