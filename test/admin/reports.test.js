import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { csvLine } from "../../dist/service/admin/csv.js";
import * as reports from "../../dist/store/reports.js";
import { scratchDatabase } from "../../dist/store/sqlite-file.js";
import { hub, page, paths, redirect, scratch, serveSite } from "../support/site.js";
import { serveAdmin } from "./served.js";

const column = (rows, name) => rows.map((row) => row[name]);

test("every URL that is not indexed is listed once, under its cause", async (t) => {
  const odd = {
    "/broken": 500,
    "/dead": 404,
    "/secret": 403,
    "/hidden": page("Hidden", "No.", [], '<meta name="robots" content="noindex">'),
    "/a-copy": page("A", "Text.", ["/dead"]),
    "/skip": page("Skip", "No."),
    "/moved": redirect("/a"),
  };
  const routes = {
    "/": page("Home", "Hi.", ["/a", ...Object.keys(odd)]),
    "/a": odd["/a-copy"],
    ...odd,
  };
  const { rows, docs } = await serveAdmin(t, routes, { flags: { exclude: ["/skip"] } });
  const listed = await rows("not-indexed");
  assert.deepEqual(
    listed.map(({ cause, url }) => `${cause} ${url}`),
    [
      "failed /broken",
      "dead /dead",
      "refused /secret",
      "noindex /hidden",
      "duplicate /a-copy",
      "excluded /skip",
      "redirect /moved",
    ],
  );
  assert.deepEqual(column((await docs("/causes")).json, "cause"), column(listed, "cause"));
  assert.deepEqual(column(await rows("not-indexed", "cause=refused"), "url"), ["/secret"]);
  assert.deepEqual(column(await rows("dead-links"), "linkedFrom"), [["/", "/a", "/a-copy"]]);
  assert.deepEqual(column(await rows("duplicates"), "original"), ["/a"]);
  assert.deepEqual(column(await rows("errors"), "url"), ["/broken"]);
  assert.deepEqual(column(await rows("pages"), "url"), ["/", "/a"]);
  assert.equal((await docs("/reports/held?after=x")).status, 400);
});

test("held removals are listed until they are approved", async (t) => {
  const { site, crawl, rows, docs } = await serveAdmin(t, hub(14));
  for (const path of paths(13)) site.routes[path] = 410;
  await crawl();
  const held = await rows("held");
  assert.deepEqual([column(held, "url"), held[0].state], [paths(13), "hidden"]);
  assert.equal((await docs("/approve", { body: {} })).json.removed, 13);
  assert.deepEqual([await rows("held"), (await rows("dead-links")).length], [[], 13]);
});

test("notified URLs are listed while they wait, or stay unlinked", async (t) => {
  const { site, freshdex, rows } = await serveAdmin(t, { ...hub(1), "/lone": page("Lone", "Unlinked.") });
  site.routes["/p0"] = 500;
  await freshdex.notify([`${site.origin}/lone`, `${site.origin}/p0`]);
  assert.deepEqual(
    (await rows("notified")).map(({ state, url }) => `${state} ${url}`),
    ["queued /p0", "unlinked /lone"],
  );
});

test("the doctor's findings are reported once it has examined the site, and go when it is deleted", async (t) => {
  const routes = Object.entries(hub(3)).map(([path, body]) => [path, { body, headers: {} }]);
  const { docs, sites, site, idle, rows } = await serveAdmin(t, Object.fromEntries(routes));
  assert.deepEqual(await rows("doctor"), []);
  assert.match((await docs("/examine", { body: {} })).json.message, /faulty/);
  assert.match((await rows("doctor"))[0].problem, /^No validators/);
  await docs("", { method: "DELETE" });
  await sites("", { body: { url: site.url, name: "docs" } });
  await idle();
  assert.deepEqual(await rows("doctor"), []);
});

test("findings from before a site's first run are its alone, and outlast that run", async (t) => {
  const site = await serveSite(t, { "/": { body: page("Home", "Hi."), headers: {} } });
  const config = join(scratch(), "freshdex.yaml");
  const sites = ["docs", "other"].map((name) => ({ name, startUrls: [site.url] }));
  writeFileSync(config, JSON.stringify({ sites }));
  const { freshdex, docs, idle, rows } = await serveAdmin(t, site, { config, crawled: false });
  await docs("/examine", { body: {} });
  assert.deepEqual((await (await freshdex.admin()).report("other", "doctor")).rows, []);
  await docs("/runs", { body: {} });
  await idle();
  assert.match((await rows("doctor"))[0].problem, /^No validators/);
});

test("a report exports whole, with a byte order mark and no formula", async (t) => {
  const { freshdex, docs, sites, rows } = await serveAdmin(t, hub(250));
  for (const query of ['=sum("é",1)', "tea", "tea"]) {
    await freshdex.analytics.countQuery({ site: ["docs"], query, found: query === "tea" });
  }
  assert.deepEqual(await rows("no-results"), [{ query: '=sum("é",1)', count: 1 }]);
  const { text, headers } = await docs("/reports/top-queries?format=csv");
  assert.equal(text.replace("\ufeff", ""), `"query","count"\r\n"tea",2\r\n"'=sum(""é"",1)",1\r\n`);
  assert.equal(headers["content-type"], "text/csv; charset=utf-8");
  assert.equal((await (await freshdex.admin()).csv("docs", "errors").next()).value[0], "\ufeff");
  assert.equal((await docs("/reports/pages?format=csv")).text.trim().split("\r\n").length, 252);
  assert.equal((await sites("/none/reports/pages?format=csv")).status, 404);
});

test("no cell starts a formula, wherever a spreadsheet takes it to start", () => {
  assert.equal(
    csvLine(["+1", "-1", "@a", " =1", "\t=1", "a;=1", "a\n=1", "＝1", "a-b=c", null, ["x", "y"], 3]),
    `"'+1","'-1","'@a","' =1","\t'=1","a;'=1","a\n'=1","'＝1","a-b=c","","x y",3\r\n`,
  );
});

test("no report's query scans or sorts a site's rows", async (t) => {
  const database = scratchDatabase();
  t.after(database.close);
  const sql = { all: (query, ...params) => database.all(`EXPLAIN QUERY PLAN ${query}`, ...params) };
  const planOf = (read) => new Promise((resolve) => read({ all: (...query) => resolve(sql.all(...query)) ?? [] }));
  for (const [plan, index] of [
    [planOf((spy) => reports.meanPageBytes(spy, 1, [1])), "(site_id=? AND id=?)"],
    [planOf((spy) => reports.urlNames(spy, 1, [1])), "(site_id=? AND id=?)"],
    [planOf((spy) => reports.countLeftOut(spy, 1, "dead")), "urls_by_cause (site_id=? AND <expr>=?)"],
    [reports.urlsLeftOut(sql, 1, "dead", 0, 9), "urls_by_cause (site_id=? AND <expr>=? AND id>?)"],
    [reports.heldPages(sql, 1, 0, 9), "urls_held (site_id=? AND id>?)"],
    [reports.notifiedUrls(sql, 1, 0, 9), "urls_notified (site_id=? AND id>?)"],
    [reports.waitingNotices(sql, 1, "", 9), "(site_id=? AND url>?)"],
    [reports.errorsBefore(sql, 1, 9, 9), "(site_id=? AND sequence<?)"],
    [reports.indexedPages(sql, 1, "", 9), "(site_id=? AND url>?)"],
    [reports.latestChanges(sql, 1, 9), "(rowid>?)"],
  ]) {
    const steps = column(await plan, "detail").join("\n");
    assert.ok(steps.includes(index) && !/SCAN (?!json_each|counted)|TEMP B-TREE/.test(steps), steps);
  }
});
