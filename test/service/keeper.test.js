import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { nextFullRun } from "../../dist/freshness/schedule.js";
import { occurrences } from "../../dist/site/schedule-settings.js";
import { DAY_MS, hub, page, paths, serveSite, setUp, tally, until } from "../support/site.js";

async function kept(t, routes, flags) {
  const kit = await setUp(t, routes);
  await kit.crawl(flags);
  const reports = [];
  kit.freshdex.onReport((report) => reports.push(report));
  return { ...kit, reports };
}

test("a cron schedule keeps its time zone, makes up for downtime once, and skips a turn that came during a run", () => {
  const at = Date.parse;
  const cron = occurrences("0 3 * * *", "Europe/Stockholm");
  const next = (startedAt, endedAt, ending = "complete") =>
    nextFullRun({ startedAt: at(startedAt), endedAt: at(endedAt), ending }, cron).at;
  assert.equal(next("2026-07-01T01:00Z", "2026-07-01T01:05Z"), at("2026-07-02T01:00Z"));
  assert.equal(next("2026-01-01T01:50Z", "2026-01-01T02:10Z"), at("2026-01-02T02:00Z"));
  assert.equal(next("2026-01-01T02:00Z", "2026-01-01T02:10Z", "troubled"), at("2026-01-01T03:10Z"));
  assert.equal(next("2026-01-01T02:00Z", "2026-01-01T02:10Z", "interrupted"), 0);
  assert.equal(next("2026-01-01T02:00Z", "2026-01-01T02:10Z", "stopped by the owner"), at("2026-01-02T02:00Z"));
});

test("a site gets adaptive runs between full ones, and one full run after days of downtime, whatever was run by hand", async (t) => {
  const { keepFresh, freshdex, clock, reports, crawl } = await kept(t, hub(2));
  clock.aheadMs = DAY_MS / 2;
  await keepFresh();
  await until(() => reports.length === 1);
  await crawl({ mode: "minimal" });
  clock.aheadMs = 5 * DAY_MS;
  await until(() => reports.length === 3);
  const [{ next }] = await freshdex.status();
  assert.deepEqual(
    reports.map(({ mode }) => mode),
    ["adaptive", "minimal", "full"],
  );
  assert.ok(Date.parse(next[0].at) > Date.now() + 5.9 * DAY_MS);
});

const MISHAPS = {
  gone: () => Object.fromEntries(paths(20).map((path) => [path, 404])),
  unlinked: () => ({ "/": page("Home", "Welcome home.") }),
};
for (const [kind, mishap] of Object.entries(MISHAPS)) {
  test(`search heals by itself when ${kind} pages are back`, async (t) => {
    const { keepFresh, site, clock, reports, crawl } = await kept(t, hub(20), { adaptive: false });
    Object.assign(site.routes, mishap());
    assert.equal((await crawl()).held, 20);
    await keepFresh();
    site.log.length = 0;
    await until(() => {
      clock.aheadMs += 60_000;
      return site.pagesRequested().length >= 3;
    });
    assert.equal(reports.length, 1, "a sample that finds nothing starts no run");
    site.routes = hub(20);
    await until(() => {
      clock.aheadMs += 60_000;
      return reports.length > 1;
    });
    assert.deepEqual(tally(reports[1]), { outcome: "complete", unchanged: 21 });
  });
}

test("webhooks hear of finished and failed runs and of held removals, and a dead one is logged without its path", async (t) => {
  const heard = [];
  const listener = await serveSite(t, {
    "/hook": async (request) => {
      heard.push(JSON.parse(Buffer.concat(await request.toArray())).event);
      return 204;
    },
  });
  const webhooks = [`${listener.url}hook`, { url: `${listener.url}s3cret`, events: ["run.failed"] }];
  const { site, crawl, freshdex } = await kept(t, hub(20), { webhooks });
  Object.assign(site.routes, MISHAPS.gone());
  await crawl();
  site.everything = 404;
  await crawl();
  assert.deepEqual(heard.sort(), ["removals.held", "removals.held", "run.failed", "run.finished", "run.finished"]);
  assert.equal((await freshdex.status())[0].errors[0].message, `the webhook at ${listener.origin} failed: HTTP 404`);
});

test("the change feed gives the difference in order, with text, and says when a cursor is too old", async (t) => {
  const { site, crawl, freshdex, clock } = await kept(t, hub(2));
  const brief = ({ change, url, text }) => [change, url.replace(site.origin, ""), text?.split("\n")[1]];
  const first = await freshdex.changes({ limit: 2 });
  assert.deepEqual([first.changes.length, first.more], [2, true]);
  const { cursor } = await freshdex.changes({ since: first.cursor });
  site.routes["/p0"] = page("Page 0", "Edited.");
  await crawl();
  site.routes["/p1"] = 410;
  await crawl();
  assert.deepEqual((await freshdex.changes({ since: cursor })).changes.map(brief), [
    ["updated", "/p0", "Edited."],
    ["removed", "/p1", undefined],
  ]);
  assert.ok(!JSON.stringify(await freshdex.changes()).includes("word1x"));
  const latest = (await freshdex.changes({ since: "now" })).cursor;
  clock.aheadMs = 91 * DAY_MS;
  await crawl();
  await assert.rejects(freshdex.changes({ since: cursor }), /too old/);
  await freshdex.delete(site.url);
  assert.deepEqual(
    (await freshdex.changes({ since: latest })).changes.map(({ change }) => change),
    ["removed", "removed"],
  );
});

test("a run that fails before it can note the time is tried again after a minute, and no sooner", async (t) => {
  const { keepFresh, freshdex, site, clock, reports } = await kept(t, hub(1), { adaptive: false });
  await freshdex.configure(site.url, { auth: { bearer: { env: "FRESHDEX_UNSET_TOKEN" } } });
  clock.aheadMs = 2 * DAY_MS;
  await keepFresh();
  await until(() => reports.length === 1);
  clock.aheadMs += 30_000;
  await setTimeout(2_500);
  assert.deepEqual(reports.map(tally), [{ outcome: "failed" }]);
  clock.aheadMs += 30_000;
  await until(() => reports.length === 2);
});
