import assert from "node:assert/strict";
import { test } from "node:test";
import { DAY_MS, hub, page, paths, setUp, tally } from "../support/site.js";

const tree = () => ({
  "/": page("Home", "home", ["/a"]),
  "/a": page("A", "a", ["/b"]),
  "/b": page("B", "b", ["/c", "/dead", "/skip"]),
  "/c": page("C", "c"),
  "/skip": page("Skip", "skip"),
});

test("minimal asks for the first two levels and what was never fetched, and the rest stays", async (t) => {
  const { site, crawl, indexed } = await setUp(t, tree());
  await crawl({ exclude: ["/skip"] });
  site.routes["/a"] = page("A", "a", ["/b", "/new"]);
  site.routes["/new"] = page("New", "new", ["/newer"]);
  site.routes["/newer"] = page("Newer", "newer");
  site.routes["/c"] = 410;
  assert.deepEqual(tally(await crawl({ mode: "minimal", exclude: [] })), {
    outcome: "complete",
    added: 3,
    unchanged: 4,
  });
  assert.deepEqual(site.pagesRequested(), ["/", "/a", "/dead", "/new", "/newer", "/skip"]);
  site.routes["/"] = page("Home", "home");
  assert.equal((await crawl({ mode: "minimal" })).removed, 0);
  assert.equal((await indexed()).length, 7);
});

test("minimal fetches what a raised depth admits", async (t) => {
  const { site, crawl } = await setUp(t, tree());
  await crawl({ depth: 2 });
  assert.equal((await crawl({ mode: "minimal", depth: 3 })).added, 2);
  assert.ok(!site.requested().includes("/b"));
});

test("none requests only robots.txt, and applies exclusions, robots rules and depth", async (t) => {
  const { site, crawl, indexed } = await setUp(t, tree());
  await crawl();
  site.routes["/robots.txt"] = { type: "text/plain", body: "User-agent: *\nDisallow: /c" };
  assert.deepEqual(tally(await crawl({ mode: "none", exclude: ["/skip"] })), {
    outcome: "complete",
    unchanged: 3,
    removed: 2,
  });
  assert.deepEqual(site.requested(), ["/robots.txt"]);
  await crawl({ mode: "none", depth: 1 });
  assert.deepEqual(await indexed(), ["/", "/a"]);
});

test("no mode but full lets held pages go, however long they have waited", async (t) => {
  const { site, crawl, clock, find } = await setUp(t, {
    ...hub(20),
    "/": page("Home", "Welcome home.", ["/list"]),
    "/list": page("List", "list", paths(20)),
  });
  await crawl();
  site.everything = page("Back soon", "Maintenance.");
  assert.equal((await crawl()).held, 22);
  assert.equal((await crawl({ mode: "minimal" })).held, 22);
  clock.aheadMs = 2 * DAY_MS;
  assert.equal((await crawl({ mode: "none" })).held, 22);
  assert.deepEqual([await find("welcome"), await find("maintenance")], [["/"], []]);
});

test("rule a: a page that is not due is not requested, and what it links to stays", async (t) => {
  const { site, crawl, clock, explain, find } = await setUp(t, tree());
  await crawl({ reindex: { indexingIntervalDays: 7 } });
  site.routes["/"] = page("Home", "edited", ["/a", "/new"]);
  site.routes["/new"] = page("New", "new");
  site.routes["/b"] = page("B", "edited", ["/c", "/skip"]);
  assert.deepEqual(tally(await crawl()), { outcome: "complete", added: 1, unchanged: 5 });
  assert.deepEqual(site.pagesRequested(), ["/", "/dead", "/new"]);
  for (const path of ["/", "/b"]) assert.match((await explain(path)).reason, /rule a/);
  clock.aheadMs = 7 * DAY_MS;
  await crawl();
  assert.deepEqual(await find("edited"), ["/", "/b"]);
});

test("rule b: an older Last-Modified keeps the old copy, but not its links", async (t) => {
  const dated = (text, ms, links) => ({
    body: page("Home", text, links),
    headers: ms ? { "last-modified": new Date(ms).toUTCString() } : {},
  });
  const { site, crawl, explain } = await setUp(t, { "/": dated("one", 1e12), "/new": page("New", "new") });
  await crawl({ reindex: { policy: "modified-date" } });
  site.routes["/"] = dated("two", 1.1e12, ["/new"]);
  assert.deepEqual(tally(await crawl()), { outcome: "complete", added: 1, unchanged: 1 });
  assert.match((await explain("/")).reason, /rule b/);
  assert.equal((await crawl({ force: true })).updated, 1);
  site.routes["/"] = dated("three", Date.parse((await explain("/")).indexedAt), ["/new"]);
  assert.equal((await crawl()).updated, 1, "an equal date reindexes");
  site.routes["/"] = dated("four", null, ["/new"]);
  assert.equal((await crawl()).updated, 1, "a missing date is now");
  site.routes["/"] = dated("five", 1e12, ["/new"]);
  assert.equal((await crawl({ reindex: { ignoreLastModifiedDate: true } })).updated, 1);
  assert.deepEqual(site.requested(304), []);
});

test("rule c: the same size keeps the old copy until the sample comes to it, and never blocks a removal", async (t) => {
  const { site, crawl, explain, clock } = await setUp(t, hub(2));
  await crawl({ reindex: { useFileSizeToIdentifyChange: true } });
  site.routes["/p0"] = page("Page 0", "About wordZx only.");
  site.routes["/p1"] = 410;
  assert.deepEqual(tally(await crawl()), { outcome: "complete", unchanged: 2, removed: 1 });
  assert.match((await explain("/p0")).reason, /rule c/);
  clock.aheadMs = 100 * DAY_MS;
  assert.equal((await crawl()).updated, 1);
});

test("what a stopped run has stored can be searched when it returns", async (t) => {
  const { site, freshdex, crawl } = await setUp(t, tree());
  await crawl({ depth: 0 });
  const stopper = new AbortController();
  site.routes["/c"] = () => stopper.abort();
  assert.equal((await crawl({ depth: "", signal: stopper.signal })).outcome, "incomplete");
  const [{ pages }] = await freshdex.status();
  assert.ok(pages > 1);
  assert.equal((await freshdex.search("", { browse: true })).total, pages);
});
