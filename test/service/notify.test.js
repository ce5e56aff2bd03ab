import assert from "node:assert/strict";
import { test } from "node:test";
import {
  cli,
  DAY_MS,
  hub,
  page,
  paths,
  redirect,
  scratch,
  serveSite,
  setUp,
  startCli,
  tally,
  until,
} from "../support/site.js";

async function crawled(t, routes) {
  const kit = await setUp(t, routes);
  await kit.crawl();
  const notify = async (...list) => {
    kit.site.log.length = 0;
    return (await kit.freshdex.notify(list.map((path) => kit.site.origin + path)))[0];
  };
  return { ...kit, notify };
}

test("a notified URL is downloaded and added, updated or removed at once, and its new links follow", async (t) => {
  const { site, notify, indexed, find, crawl } = await crawled(t, hub(4));
  Object.assign(site.routes, {
    "/p0": page("Other", "Rewritten.", ["/p3", "/child"]),
    "/child": page("Child", "child", ["/grandchild"]),
    "/grandchild": page("Grandchild", "grandchild"),
    "/p1": 404,
    "/p2": redirect("/moved"),
    "/moved": page("Moved", "moved"),
  });
  assert.deepEqual(tally(await notify("/p0", "/p1", "/p2")), { outcome: "complete", added: 3, updated: 1, removed: 2 });
  assert.ok(site.log.every(({ path, headers }) => path !== "/p3" && (path === "/" || !headers["if-none-match"])));
  assert.deepEqual(
    [await indexed(), await find("rewritten")],
    [["/", "/child", "/grandchild", "/moved", "/p0", "/p3"], ["/p0"]],
  );
  assert.deepEqual(tally(await crawl()), { outcome: "complete", unchanged: 6 });
});

test("a notified page that nothing links to stays; once linked, it is an ordinary page", async (t) => {
  const { site, notify, crawl } = await crawled(t, {
    ...hub(1),
    "/lone": page("Lone", "lone"),
    "/brief": page("Brief", "brief"),
  });
  await notify("/lone", "/brief", "/p0");
  site.routes["/brief"] = 404;
  site.routes["/"] = page("Home", "Welcome home.");
  assert.deepEqual(tally(await crawl()), { outcome: "complete", unchanged: 2, removed: 2 });
  site.routes["/"] = page("Home", "Welcome home.", ["/lone"]);
  await crawl();
  site.routes["/"] = page("Home", "Welcome home.");
  assert.deepEqual(tally(await crawl()), { outcome: "complete", unchanged: 1, removed: 1 });
});

test("scope, robots rules and the check of the start URL apply", async (t) => {
  const { site, notify, freshdex, indexed } = await crawled(t, { ...hub(1), "/secret": page("Secret", "secret") });
  site.routes["/robots.txt"] = { type: "text/plain", body: "User-agent: *\nDisallow: /secret" };
  assert.match((await notify("/secret")).urls[0].reason, /robots\.txt/);
  await assert.rejects(freshdex.notify("http://127.0.0.1:9/x"), /no crawled site/);
  site.everything = 403;
  assert.equal((await notify("/p0")).outcome, "incomplete");
  assert.deepEqual(await indexed(), ["/", "/p0"]);
});

test("when a notified copy goes, its duplicate takes its place", async (t) => {
  const same = page("Same", "twin");
  const { site, notify, find } = await crawled(t, {
    "/": page("Home", "home", ["/a", "/bb"]),
    "/a": same,
    "/bb": same,
    "/ccc": same,
  });
  await notify("/ccc");
  assert.deepEqual(await find("twin"), ["/a"]);
  site.routes["/a"] = 410;
  await notify("/a");
  assert.deepEqual(await find("twin"), ["/bb"]);
});

test("many notified pages that show one maintenance page are held", async (t) => {
  const { site, notify, find } = await crawled(t, hub(20));
  site.everything = page("Back soon", "Maintenance.");
  assert.equal((await notify(...paths(20))).held, 20);
  assert.deepEqual(await find("word3x"), ["/p3"]);
});

test("in the middle of a run, a notification is searchable at once, and the run neither overwrites nor sweeps it", async (t) => {
  const { site, notify, crawl, find } = await crawled(t, { ...hub(2), "/lone": page("Lone", "lone") });
  let release;
  const stale = new Promise((resolve) => (release = resolve));
  site.routes["/p0"] = () => stale;
  site.routes["/"] = page("Home", "Welcome home.", ["/p0"]);
  const run = crawl({ force: true });
  await until(() => site.requested().includes("/p0"));
  site.routes["/p0"] = page("Page 0", "Newest.");
  await notify("/p0", "/p1", "/lone");
  assert.deepEqual([await find("newest"), await find("lone")], [["/p0"], ["/lone"]]);
  release(page("Page 0", "Stale."));
  assert.equal((await run).removed, 0);
  assert.deepEqual([await find("newest"), await find("stale")], [["/p0"], []]);
});

test("a URL that hangs does not hold up later notifications", async (t) => {
  const { site, freshdex, find } = await crawled(t, hub(2));
  site.routes["/p0"] = () => undefined;
  await freshdex.enqueue([`${site.url}p0`]);
  await until(() => site.log.filter(({ path }) => path === "/p0").length > 1);
  site.routes["/p1"] = page("Page 1", "Prompt.");
  await freshdex.enqueue([`${site.url}p1`]);
  await until(async () => (await find("prompt")).length === 1);
  assert.equal(site.log.filter(({ path }) => path === "/p0").length, 2, "its first try has not even timed out");
});

test("notifications are coalesced, and retried until the page answers", async (t) => {
  const { keepFresh, site, freshdex, find, clock } = await crawled(t, hub(1));
  site.routes["/p0"] = 400;
  site.log.length = 0;
  await freshdex.notify([`${site.url}p0`, `${site.url}p0#top`, `${site.url}p0?utm_source=x`]);
  assert.deepEqual([site.pagesRequested(), (await freshdex.status())[0].queued], [["/p0"], 1]);
  site.routes["/p0"] = page("Page 0", "Mended.");
  clock.aheadMs = DAY_MS / 1_000;
  await keepFresh();
  await until(async () => (await find("mended")).length === 1 && (await freshdex.status())[0].queued === 0);
});

test("from the command line: handed to the process that has the site, and kept across kill -9", async (t) => {
  const [site, folder] = [await serveSite(t, hub(2)), scratch()];
  const total = async (query) => (await cli(folder, ["search", query, "--json"])).json().total;
  await cli(folder, ["crawl", site.url]);
  site.routes["/p1"] = () => undefined;
  site.log.length = 0;
  const run = startCli(t, folder, ["crawl"]);
  await until(() => site.requested().includes("/p1"));
  site.routes["/p0"] = page("Page 0", "Handed.");
  assert.deepEqual(tally((await cli(folder, ["notify", `${site.url}p0`, "--json"])).json()), {
    outcome: "complete",
    updated: 1,
  });

  site.routes["/new"] = () => undefined;
  const waiting = startCli(t, folder, ["notify", `${site.url}new`]);
  await until(() => site.requested().includes("/new"));
  for (const { child } of [waiting, run]) child.kill("SIGKILL");
  await Promise.all([waiting.ended, run.ended]);
  Object.assign(site.routes, { "/new": page("New", "Survivor."), "/p1": hub(2)["/p1"] });
  await cli(folder, ["crawl"]);
  assert.deepEqual([await total("handed"), await total("survivor")], [1, 1]);
});
