import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { notify } from "../../dist/origin/index.js";
import { DAY_MS, page, paths, redirect, serveSite, until } from "../support/site.js";
import { serveSites } from "./served.js";

const bearer = (key) => ({ authorization: `Bearer ${key}` });
const text = (body) => ({ type: "text/plain", body });
const KEY = "a1b2c3d4-key";

async function setUp(t) {
  const kit = await serveSites(t);
  const { ask, freshdex } = kit;
  return {
    ...kit,
    found: (word) => until(async () => (await freshdex.search(word)).total === 1),
    submit: (url, key = KEY, more = {}) => ask(`/indexnow?${new URLSearchParams({ url, key, ...more })}`),
  };
}

test("a notify key reaches its own site alone, and the admin token all", async (t) => {
  const { ask, freshdex, docs, shop, staff, key: searchKey, found } = await setUp(t);
  const [key, admin] = [await freshdex.keys.forSite("notify", "docs"), await freshdex.keys.admin()];
  const post = (urls, token) => ask("/api/notify", { body: { urls }, ...bearer(token) });
  docs.routes["/new"] = page("New", "Oolong.");
  shop.routes["/"] = page("Kettles", "Samovars.");

  for (const bad of ["", "wrong", searchKey]) assert.equal((await post([docs.url], bad)).status, 401);
  const { status, json } = await post([`${docs.url}new`, shop.url, staff.url], key);
  assert.deepEqual([status, json.accepted], [202, [{ url: `${docs.url}new`, site: "docs" }]]);
  assert.deepEqual(new Set(json.rejected.map(({ reason }) => reason)), new Set(["it belongs to no crawled site"]));
  await found("oolong");

  const refused = await post([shop.url, "file:///x"], key);
  assert.deepEqual([refused.status, refused.json.rejected.length], [422, 2]);
  assert.equal((await post([shop.url], admin)).status, 202);
  await found("samovars");

  for (const urls of [[], docs.url, [7], undefined]) assert.equal((await post(urls, key)).status, 400);
  assert.equal((await post(paths(10_001, docs.url), key)).status, 413);
  assert.equal((await post(["x".repeat(9e6)], key)).status, 413);
});

test("the origin kit's notify gives the receipt, for any number of URLs, and throws on a refusal", async (t) => {
  const { url: server, freshdex, docs, found } = await setUp(t);
  const key = await freshdex.keys.forSite("notify", "docs");
  docs.routes["/new"] = page("New", "Oolong.");
  assert.equal((await notify(new URL("new", docs.url), { server, key })).accepted.length, 1);
  await found("oolong");
  assert.equal((await notify(paths(10_001, "no-url-"), { server: `${server}/`, key })).rejected.length, 10_001);
  await assert.rejects(notify(docs.url, { server, key: "wrong" }), { status: 401, message: /freshdex key notify/ });
  await assert.rejects(notify(docs.url, { server: docs.url, key }), { status: 404, message: /address of Freshdex/ });
});

test("IndexNow takes GET and POST once the key file is read, and reads it once an hour", async (t) => {
  const { ask, submit, docs, found, clock } = await setUp(t);
  docs.routes[`/${KEY}.txt`] = text(`\ufeff${KEY}\r\n`);
  Object.assign(docs.routes, { "/a": page("A", "Oolong."), "/b": page("B", "Rooibos.") });
  assert.equal((await submit(`${docs.url}a`)).status, 200);
  await found("oolong");
  const body = { host: `${new URL(docs.url).host}/`, key: KEY, urlList: [`${docs.url}b`.replace("http", "https")] };
  for (const path of ["/indexnow", "/indexnow/"]) assert.equal((await ask(path, { body })).status, 200);
  await found("rooibos");
  assert.equal(docs.requested().filter((path) => path.includes(KEY)).length, 1);

  delete docs.routes[`/${KEY}.txt`];
  clock.aheadMs = 3_600_001;
  assert.equal((await submit(docs.url)).status, 403);
});

test("IndexNow refuses what is malformed, foreign or unproved, and fetches none of it", async (t) => {
  const { ask, submit, docs } = await setUp(t);
  const other = await serveSite(t, { [`/${KEY}.txt`]: text(KEY) });
  Object.assign(docs.routes, {
    "/black/proof.txt": text(KEY),
    "/echoed-key.txt": page("Not found", "echoed-key"),
    [`/${KEY}.txt`]: redirect(`${other.url}${KEY}.txt`),
  });
  docs.log.length = 0;
  const [url, host] = [`${docs.url}odd`, new URL(docs.url).host];
  const at = (path) => ({ keyLocation: new URL(path, docs.url).href });
  for (const [status, answer] of [
    [400, ask("/indexnow")],
    [400, submit("odd")],
    [400, ask("/indexnow", { body: "{" })],
    [403, submit(url)],
    [403, submit(url, "missing-key")],
    [403, submit(url, "echoed-key")],
    [422, submit(url, "short")],
    [422, submit(url, "../../secret")],
    [422, submit(other.url)],
    [422, submit(url, KEY, at(`${other.url}${KEY}.txt`))],
    [422, submit(url, KEY, at("/black/proof.txt"))],
    [422, submit(`${docs.url}black/../odd`, KEY, at("/black/proof.txt"))],
    [422, submit(url, KEY, at("/black%2fproof.txt"))],
    [422, submit(url, KEY, at("/echo?say=.txt"))],
    [422, ask("/indexnow", { body: { host, key: KEY, urlList: [url, other.url] } })],
    [422, ask("/indexnow", { body: { host: "localhost", key: KEY, urlList: [url] } })],
  ]) {
    assert.equal((await answer).status, status, (await answer).text);
  }
  assert.deepEqual([docs.requested().filter((path) => !path.endsWith(".txt")), other.requested()], [[], []]);
  assert.equal((await submit(`${docs.url}black/assam`, KEY, at("/black/proof.txt"))).status, 200);
});

test("strangers get ten key checks a minute out of a site, and cannot shut out a proved key", async (t) => {
  const { submit, docs, clock } = await setUp(t);
  docs.routes[`/${KEY}.txt`] = text(KEY);
  assert.equal((await submit(docs.url)).status, 200);
  clock.aheadMs = 3_600_001;
  const answers = await Promise.all(paths(40, "stranger-").map((key) => submit(docs.url, key)));
  assert.equal(answers.filter(({ status, headers }) => status === 429 && headers["retry-after"]).length, 30);
  assert.equal(docs.requested().filter((path) => path.includes("stranger")).length, 10);
  assert.equal((await submit(docs.url)).status, 200);
});

test("IndexNow acknowledges no URL before it is stored, however slow the key file", async (t) => {
  const { submit, docs, freshdex } = await setUp(t);
  const slowly = (route) => () => setTimeout(1_200, route);
  Object.assign(docs.routes, { [`/${KEY}.txt`]: slowly(text(KEY)), "/wrong-key.txt": slowly(404), "/a": () => {} });
  const answers = await Promise.all([submit(`${docs.url}a`), submit(`${docs.url}b`, "wrong-key")]);
  const [{ queued }] = await freshdex.status({ site: "docs" });
  assert.deepEqual([...answers.map(({ status }) => status), queued], [200, 403, 1]);
});

test("to IndexNow a private site is an unknown host, until a key is proved", async (t) => {
  const { submit, staff, freshdex, found } = await setUp(t);
  const unknown = await serveSite(t, {});
  const answers = await Promise.all(
    paths(12, "stranger-").flatMap((key) => [submit(staff.url, key), submit(unknown.url, key)]),
  );
  assert.equal(new Set(answers.map(({ status, text }) => status + text)).size, 1);
  assert.ok(staff.log.every(({ path, headers }) => !path.includes("stranger") || !headers.authorization));
  staff.routes["/"] = page("Salaries", "Bonuses.");
  assert.equal((await submit(staff.url, await freshdex.keys.forSite("notify", "staff"))).status, 200);
  await found("bonuses");
});

test("the change feed opens to the admin token alone, and tells of an old cursor", async (t) => {
  const { ask, freshdex, key, docs, clock } = await setUp(t);
  const admin = bearer(await freshdex.keys.admin());
  const sitesOf = ({ json }) => [...new Set(json.changes.map(({ site }) => site))].sort();
  assert.deepEqual(sitesOf(await ask("/api/changes", admin)), ["docs", "shop", "staff"]);
  assert.deepEqual(sitesOf(await ask("/api/changes?site=staff", admin)), ["staff"]);
  assert.equal((await ask("/api/changes?site=staff", bearer(key))).status, 401);
  assert.equal((await ask("/api/changes?site=docs")).status, 401);
  assert.equal((await ask("/api/changes?since=x", admin)).status, 400);
  assert.equal((await ask("/api/changes?limit=1", admin)).json.more, true);

  const { cursor } = (await ask("/api/changes?since=now", admin)).json;
  clock.aheadMs = 100 * DAY_MS;
  docs.routes["/odd"] = page("Odd", "Oolong.");
  await freshdex.crawl("docs");
  const { changes } = (await ask(`/api/changes?since=${cursor}`, admin)).json;
  assert.deepEqual(
    changes.map(({ change, text }) => [change, /Oolong/.test(text)]),
    [["updated", true]],
  );
  assert.equal((await ask("/api/changes?since=0", admin)).status, 410);
});

test("metrics need the admin token, and count searches, runs and pages", async (t) => {
  const { ask, freshdex, key } = await setUp(t);
  assert.equal((await ask("/metrics", bearer(key))).status, 401);
  await ask("/api/search?q=tea");
  await freshdex.crawl("docs");
  await freshdex.delete("shop");
  const { text, headers } = await ask("/metrics", bearer(await freshdex.keys.admin()));
  assert.match(headers["content-type"], /^text\/plain; version=0.0.4/);
  for (const line of [
    "freshdex_searches_total 1",
    "freshdex_search_duration_seconds_count 1",
    'freshdex_runs_total{site="docs",mode="full",outcome="complete"} 1',
    'freshdex_pages{site="docs"} 5',
    'freshdex_held_pages{site="docs"} 0',
    'freshdex_queued_notifications{site="docs"} 0',
  ]) {
    assert.ok(text.split("\n").includes(line), line);
  }
  assert.match(text, /^freshdex_fresh_as_of_timestamp_seconds\{site="docs"\} \d{10}/m);
  assert.match(text, /^process_resident_memory_bytes \d/m);
  assert.doesNotMatch(text, /shop/);
});
