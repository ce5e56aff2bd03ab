import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { hub, page, scratch, setUp, tally } from "../support/site.js";

const date = (day) => new Date(Date.UTC(2020, 0, day)).toUTCString();

test("an unchanged site is all 304s, whose stored links are followed, and the index is not written", async (t) => {
  const { site, crawl, version } = await setUp(t, {
    "/": page("Home", "start", ["/a"]),
    "/a": page("A", "middle", ["/b"]),
    "/b": page("B", "end"),
  });
  assert.deepEqual(tally(await crawl()), { outcome: "complete", added: 3 });
  assert.deepEqual(site.pagesRequested(), ["/", "/a", "/b"]);
  const before = await version();
  const report = await crawl();
  assert.deepEqual(tally(report), { outcome: "complete", unchanged: 3 });
  assert.deepEqual([report.requests, report.notModified], [6, 3], "robots.txt, sitemap.xml, three pages and one probe");
  assert.equal(await version(), before);
});

test("edits, additions and deletions are reported exactly, and search agrees", async (t) => {
  const { site, crawl, find } = await setUp(t, hub(20));
  await crawl();
  site.routes["/p1"] = page("Page 1", "About zebras only.", ["/new"]);
  site.routes["/new"] = page("New", "About okapis.");
  site.routes["/p2"] = 410;
  delete site.routes["/p3"];
  assert.deepEqual(tally(await crawl()), { outcome: "complete", added: 1, updated: 1, unchanged: 18, removed: 2 });
  assert.deepEqual([await find("zebras"), await find("okapis")], [["/p1"], ["/new"]]);
  for (const word of ["word1x", "word2x", "word3x"])
    assert.ok(!(await find(word)).some((path) => /^\/p[123]$/.test(path)));
});

test("a fresh nonce, timestamp comment, made-up id and Last-Modified of now are no change", async (t) => {
  let count = 0;
  const dynamic = () => ({
    headers: { "last-modified": new Date().toUTCString() },
    body: `<title>T</title><script nonce="${++count}">x=${count}</script><!-- ${count} --><h2 id="r${count}">Same</h2><p>text`,
  });
  const { crawl, version } = await setUp(t, { "/": dynamic });
  await crawl();
  const before = await version();
  assert.deepEqual(tally(await crawl()), { outcome: "complete", unchanged: 1 });
  assert.equal(await version(), before);
});

test("a same-size edit, a title-only edit and a rollback to an older date are changes", async (t) => {
  let [body, modified] = [page("One", "aaaa"), date(10)];
  const { crawl, find } = await setUp(t, {
    "/": ({ headers }) => ({
      status: Date.parse(headers["if-modified-since"]) >= Date.parse(modified) ? 304 : 200,
      headers: { "last-modified": modified },
      body,
    }),
  });
  await crawl();
  for (const [next, day, word] of [
    [page("One", "bbbb"), 11, "bbbb"],
    [page("One", "bbbb").replace("<title>One", "<title>Two"), 12, "two"],
    [page("One", "cccc"), 2, "cccc"],
  ]) {
    [body, modified] = [next, date(day)];
    assert.deepEqual(tally(await crawl()), { outcome: "complete", updated: 1 });
    assert.deepEqual(await find(word), ["/"]);
  }
});

test("a page whose text is the same but whose links changed has its new links followed", async (t) => {
  const { site, crawl } = await setUp(t, { ...hub(1), "/other": page("Other", "other") });
  await crawl();
  site.routes["/"] = page("Home", "Welcome home.", ["/other"]);
  assert.deepEqual(tally(await crawl()), { outcome: "complete", added: 1, unchanged: 1, removed: 1 });
});

test("a forced run downloads everything", async (t) => {
  const { crawl } = await setUp(t, hub(3));
  await crawl();
  const report = await crawl({ force: true });
  assert.deepEqual([report.notModified, report.unchanged], [0, 4]);
});

test("a dry run lists what the real one then does, and changes nothing", async (t) => {
  const data = join(scratch(), "data");
  const { site, crawl, indexed, version, freshdex } = await setUp(t, hub(3), { data });
  assert.equal((await crawl({ dryRun: true })).added, 4);
  assert.equal(existsSync(data), false);
  await crawl();
  const before = [await version(), await indexed(), await freshdex.status()];
  site.routes["/p0"] = page("Other", "other", ["/new"]);
  site.routes["/new"] = page("New", "new");
  site.routes["/p1"] = 404;
  const dry = await crawl({ dryRun: true, exclude: ["/p2"] });
  assert.deepEqual(dry.changes.map(({ change, url }) => `${change} ${url.replace(site.origin, "")}`).sort(), [
    "added /new",
    "removed /p1",
    "removed /p2",
    "updated /p0",
  ]);
  assert.deepEqual([await version(), await indexed(), await freshdex.status()], before);
  assert.deepEqual(tally(await crawl({ exclude: ["/p2"] })), tally(dry));
});

test("identical pages are one result, and another copy takes over when the chosen one goes", async (t) => {
  const same = page("Same", "twin text");
  const { site, crawl, find, explain } = await setUp(t, {
    "/": page("Home", "home", ["/long/copy", "/a"]),
    "/long/copy": same,
    "/a": same,
  });
  assert.equal((await crawl()).added, 2);
  assert.deepEqual(await find("twin"), ["/a"]);
  assert.equal((await explain("/long/copy")).state, "duplicate");
  site.routes["/a"] = 410;
  await crawl();
  assert.deepEqual(await find("twin"), ["/long/copy"]);
});

test("explain gives state, reason, history and the pages that link here", async (t) => {
  const { site, crawl, explain } = await setUp(t, {
    "/": '<title>Home</title><p>See <a href="/a">the first page</a> and <a href="/dead">this</a>.</p>',
    "/a": page("A", "one"),
  });
  await crawl();
  site.routes["/a"] = page("A", "two");
  await crawl();
  const a = await explain("/a");
  assert.deepEqual([a.state, a.depth, a.history.map(({ change }) => change)], ["indexed", 1, ["updated", "added"]]);
  assert.deepEqual(a.linkedFrom, [{ url: site.url, text: "the first page" }]);
  assert.match((await explain("/dead")).reason, /404/);
  assert.equal((await explain("/never")).state, "unknown");
});

test("a page of very many small blocks, too much for a thread that reads ordinary pages, is indexed all the same", async (t) => {
  const { crawl, find } = await setUp(t, { "/": `<title>Dense</title>${"<p>a".repeat(1_200_000)}<p>needle` });
  assert.deepEqual([tally(await crawl()), await find("needle")], [{ outcome: "complete", added: 1 }, ["/"]]);
});
