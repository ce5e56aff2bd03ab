import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import Database from "better-sqlite3";
import { open } from "../../dist/index.js";
import { cli, DAY_MS, hub, setUp, until } from "../support/site.js";
import { serveSites } from "./served.js";

const counts = (rows) => Object.fromEntries(rows.map(({ query, url, count }) => [query ?? url, count]));

test("searches, misses and clicks are counted by site, without the keystrokes that led to them", async (t) => {
  const { ask, freshdex, clock, docs, shop } = await serveSites(t);
  const search = (q, rest = "", headers = {}) =>
    ask(`/api/search?site=docs&${new URLSearchParams({ q })}${rest}`, headers);
  for (const typed of ["m", "ma", "max", "ma", "malty", "malty ", "malty tea"]) {
    await search(typed);
    await search("Qqqq", "&count=false");
  }
  await search("malty", "", { "x-forwarded-for": "192.0.2.1" });
  await search("malty tea", "&offset=10");
  clock.aheadMs += 4_000;
  for (const typed of ["malty tea water", " MALTY  tea", "ㅎ".normalize("NFKD"), "하", "한", "하", ""])
    await search(typed);
  const requests = [
    { indexName: "docs", query: "sencha" },
    { indexName: "docs", query: "assam", analytics: false },
  ];
  await ask("/1/indexes/*/queries", { body: { requests } });
  const send = async (body) =>
    assert.equal((await ask("/api/events", { body, "content-type": "text/plain" })).status, 204);
  await send({ type: "query", query: "qqqq", total: 0, site: "docs" });
  for (const url of [`${docs.url}black/assam#steep`, `${docs.url}missing`, shop.url, "javascript:1"]) {
    await send({ type: "click", query: "tea", url, site: ["docs"] });
  }
  clock.aheadMs += 4_000;

  const report = await freshdex.analytics.report({ site: "docs", days: 2 });
  assert.deepEqual(counts(report.queries), {
    "malty tea": 2,
    malty: 1,
    "malty tea water": 1,
    한: 1,
    sencha: 1,
    qqqq: 1,
  });
  assert.deepEqual(counts(report.withoutResults), { 한: 1, qqqq: 1 });
  assert.deepEqual(counts(report.clicks), { [`${docs.url}black/assam`]: 1 });
  const sum = (kind) => report.days[0][kind] + report.days[1][kind];
  assert.deepEqual(["queries", "withoutResults", "clicks"].map(sum), [7, 2, 1]);
  const other = await freshdex.analytics.report({ site: "shop" });
  assert.deepEqual([other.queries, other.clicks], [[], []]);
});

test("searches go on while another process holds the write lock, and their counts land by themselves", async (t) => {
  const { ask, data } = await serveSites(t);
  const db = new Database(join(data, "freshdex.db"));
  t.after(() => db.close());
  db.exec("BEGIN IMMEDIATE");
  await ask("/api/events", { body: { type: "query", query: "red\x1b[2J\u202etea", total: 0, site: "docs" } });
  assert.equal((await ask("/api/search?q=tea")).json.total, 4);
  db.exec("COMMIT");
  await until(() => db.prepare("SELECT 1 FROM analytics").get());
  const { stdout } = await cli(data, ["queries", "docs", "--data", data]);
  assert.match(stdout, /without results: 1\n +1 {2}red \[2j tea\n/);
});

test("counts are bounded in length, number and age, survive closing, and go with their site", async (t) => {
  const { freshdex, crawl, clock, data } = await setUp(t, hub(1));
  await crawl({ site: "docs" });
  const count = (query, instance = freshdex, typist = undefined) =>
    instance.analytics.countQuery({ site: ["docs"], query, found: true, typist });
  const db = new Database(join(data, "freshdex.db"));
  t.after(() => db.close());
  const rows = () => db.prepare("SELECT count(*) FROM analytics").pluck().get();
  let report;
  for (const round of ["a", "b"]) {
    await count("x".repeat(900));
    await count("x".repeat(800));
    for (let index = 0; index < 1_500; index++) await count(`${round}${index}`);
    report = await freshdex.analytics.report({ limit: 1 });
  }
  assert.deepEqual([report.queries, report.days.at(-1).queries], [[{ query: "x".repeat(100), count: 4 }], 3_004]);
  assert.equal(rows(), 1_001);

  clock.aheadMs = 90 * DAY_MS;
  const later = await open({ data, now: () => Date.now() + clock.aheadMs });
  await count("late", later, "someone");
  await later.close();
  assert.equal(rows(), 2);
  await assert.rejects(freshdex.analytics.report({ days: 91 }), { name: "UsageError" });

  await count("in flight");
  await freshdex.delete("docs");
  await freshdex.analytics.close();
  assert.equal(rows(), 0);
});
