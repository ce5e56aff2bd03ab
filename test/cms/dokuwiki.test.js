import assert from "node:assert/strict";
import { test } from "node:test";
import { needsDokuWiki, startDokuWiki } from "./dokuwiki.js";
import { changes, NO_CHANGES, ownerOf } from "./owner.js";

test("a real DokuWiki, with default settings", needsDokuWiki(), async (t) => {
  const wiki = await startDokuWiki(t);
  wiki.edit("start", "====== Welcome ======\nSee [[team:rota]], [[printer]], [[staff:pay]] and [[unwritten]].");
  wiki.edit("team:rota", "====== On-call rota ======\nWeeks alternate.");
  wiki.edit("printer", "====== The printer ======\nToner is downstairs.");
  wiki.edit("staff:pay", "====== Pay ======\nSalaries.");
  const owner = ownerOf(wiki);

  await t.test("the report on a new wiki names indexdelay", async () => {
    assert.match((await owner.crawl()).message, /indexdelay/);
  });

  await t.test("without the delay, each page is one hit under its heading", async () => {
    wiki.configure("$conf['indexdelay'] = 0;");
    assert.equal((await owner.crawl()).outcome, "complete");
    assert.deepEqual((await owner.pages()).map(({ title }) => title).sort(), [
      "On-call rota",
      "The printer",
      "Welcome",
    ]);
    assert.deepEqual(changes(await owner.crawl()), NO_CHANGES);
  });

  await t.test("an edit and a deletion show after the next crawl", async () => {
    wiki.edit("team:rota", "====== On-call rota ======\nMonths alternate.");
    wiki.remove("printer");
    assert.deepEqual(changes(await owner.crawl()), { ...NO_CHANGES, updated: 1, removed: 1 });
    assert.deepEqual(await owner.find("months"), ["/doku.php?id=team:rota"]);
    assert.deepEqual(await owner.find("toner"), []);
  });
});
