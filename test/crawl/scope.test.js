import assert from "node:assert/strict";
import { test } from "node:test";
import { hub, page, paths, redirect, serveSite, setUp, tally } from "../support/site.js";

test("only the start URL's folder is requested, and nofollow is honoured", async (t) => {
  const other = await serveSite(t, hub(0));
  const { site, crawl, explain } = await setUp(t, {
    "/docs/": `${page("Docs", "docs", ["a", "b", "/blog/", "logo.png", other.url])}<a rel="nofollow" href="x">x</a>`,
    "/docs/a": page("A", "a", ["y"], '<meta name="robots" content="nofollow">'),
    "/docs/b": { body: page("B", "b", ["z"]), headers: { "x-robots-tag": "nofollow" } },
  });
  await crawl({}, "/docs/");
  assert.deepEqual(site.pagesRequested(), ["/docs/", "/docs/a", "/docs/b"]);
  assert.deepEqual(other.log, []);
  assert.match((await explain("/blog/")).reason, /outside the folder \/docs\//);
});

test("a folder typed without its slash means that folder", async (t) => {
  const { crawl, indexed } = await setUp(t, {
    "/docs": redirect("/docs/"),
    "/docs/": page("Docs", "docs", ["/"]),
    "/": page("Home", "home"),
  });
  await crawl({}, "/docs");
  assert.deepEqual(await indexed(), ["/docs/"]);
});

test("the site lives where its start URL first led, and a later move makes the run incomplete", async (t) => {
  const [home, elsewhere] = [await serveSite(t, hub(2)), await serveSite(t, hub(0))];
  const { site, crawl, freshdex } = await setUp(t, { "/": redirect(home.url) });
  assert.equal((await crawl()).added, 3);
  assert.equal((await crawl()).unchanged, 3);
  site.routes["/"] = redirect(elsewhere.url);
  const report = await crawl();
  assert.deepEqual([report.outcome, report.removed, elsewhere.log], ["incomplete", 0, []]);
  assert.ok(report.message.includes(elsewhere.url));
  assert.equal((await freshdex.sites())[0].pages, 3);
});

test("include replaces the folder, and the start URL still gives its links", async (t) => {
  const { crawl, indexed } = await setUp(t, hub(12));
  await crawl({ include: ["/p1*"] });
  assert.deepEqual(await indexed(), ["/p1", "/p10", "/p11"]);
  await crawl({ include: ["/", "/p2"] });
  assert.deepEqual(await indexed(), ["/", "/p2"]);
});

test("what the owner excludes goes at once and unguarded, with what only it linked to, even while the site is down", async (t) => {
  const { site, crawl, indexed } = await setUp(t, {
    ...hub(20),
    "/": page("Home", "home", ["/list"]),
    "/list": page("List", "list", paths(20)),
  });
  await crawl();
  site.everything = 404;
  assert.equal((await crawl({ exclude: ["/list"] })).removed, 21);
  assert.deepEqual(await indexed(), ["/"]);
  site.everything = undefined;
  assert.equal((await crawl()).added, 0, "the flag is remembered");
  assert.equal((await crawl({ exclude: [] })).added, 21);
  assert.deepEqual(tally(await crawl({ depth: 1 })), { outcome: "complete", unchanged: 2, removed: 20 });
});

test("depth is the shortest way to a page, whichever way answers first", async (t) => {
  const slowly = (body) => () => new Promise((resolve) => setTimeout(resolve, 300, body));
  const { crawl, indexed } = await setUp(t, {
    "/": page("Home", "home", ["/slow", "/a"]),
    "/slow": slowly(page("Slow", "slow", ["/c"])),
    "/a": page("A", "a", ["/b"]),
    "/b": page("B", "b", ["/c"]),
    "/c": page("C", "c", ["/moved"]),
    "/moved": redirect("/d"),
    "/d": page("D", "d", ["/e"]),
    "/e": page("E", "e"),
  });
  await crawl({ depth: 3 });
  assert.deepEqual(await indexed(), ["/", "/a", "/b", "/c", "/d", "/slow"]);
});

test("an endless chain of redirects ends at the limit", async (t) => {
  const { site, crawl, explain } = await setUp(t, {});
  site.everything = ({ url }) =>
    url === "/" ? page("Home", "home", ["/0"]) : redirect(`/${Number(url.slice(1)) + 1}`);
  assert.deepEqual(tally(await crawl()), { outcome: "complete", added: 1, errors: 1 });
  assert.match((await explain("/0")).reason, /limit of 10/);
});

test("a run that indexes nothing says why", async (t) => {
  const { site, crawl } = await setUp(t, { "/": page("Home", "home", [], '<meta name="robots" content="noindex">') });
  assert.match((await crawl()).message, /Nothing is indexed.*noindex/);
  site.routes["/robots.txt"] = { type: "text/plain", body: "User-agent: *\nDisallow: /" };
  assert.match((await crawl()).message, /robots\.txt forbids/);
});

test("a start URL about signing in may move to another origin", async (t) => {
  const home = await serveSite(t, { "/oauth2/": page("OAuth", "How it works.") });
  const { crawl } = await setUp(t, { "/oauth2/": redirect(`${home.url}oauth2/`) });
  assert.equal((await crawl({}, "/oauth2/")).added, 1);
});

test("a redirect to an unescaped name asks for the same bytes, in UTF-8 or in Latin-1", async (t) => {
  const { crawl, site } = await setUp(t, {
    "/": page("Home", "Welcome.", ["/new", "/old"]),
    "/new": redirect(Buffer.from("/café").toString("latin1")),
    "/old": redirect("/thé"),
  });
  await crawl();
  assert.deepEqual(site.pagesRequested(), ["/", "/caf%C3%A9", "/new", "/old", "/th%E9"]);
});
