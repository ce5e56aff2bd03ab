import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { needsFleet, newFleet } from "../support/fleet.js";
import { scratch, until } from "../support/site.js";
import { many } from "./helpers.js";
import { openNode, startFront } from "./opensearch-helpers.js";

const isBulk = (request) => request.url.includes("/_bulk");

/** A fleet with two searchable pages, and one process that reaches OpenSearch through a front. */
async function setUp(t, tls) {
  const fleet = await newFleet();
  const { url, prefix } = fleet.opensearch;
  const front = await startFront(t, url, tls);
  const another = async (overrides) => {
    const node = await openNode(fleet, overrides);
    t.after(node.close);
    return node;
  };
  const node = await another(tls ? {} : { url: front.url });
  await node.put({ 1: "red fox", 2: { blocks: ["quokka and fox"], fields: { tag: ["secret"] } } });
  assert.equal(await node.searchable(), null);
  const ask = async (method, path, body) => {
    const headers = { "content-type": "application/json" };
    return (await fetch(`${url}/${path}`, { method, headers, body: JSON.stringify(body) })).json();
  };
  const indices = async () => Object.keys(await ask("GET", `${prefix}.*/_alias`));
  const passTime = () => node.sql.all("UPDATE search_turns SET until = 'epoch'");
  return { node, front, another, ask, indices, prefix, passTime };
}

/** Keeps the next bulk request back, as if its process froze while sending it. */
function holdBulk(front) {
  const held = {};
  const { intercept } = front;
  front.intercept = async (request, body, pass) => {
    if (isBulk(request)) {
      front.intercept = intercept;
      await new Promise((resolve) => (held.release = resolve));
    }
    return pass(body);
  };
  return () => until(() => held.release);
}

describe("feeding OpenSearch", needsFleet(), () => {
  test("a removed page leaves no trace in hits, counts, suggestions or spelling while OpenSearch lags", async (t) => {
    const { node } = await setUp(t);
    assert.deepEqual([await node.suggest("quo"), (await node.search("qoukka")).didYouMean], [["quokka"], "quokka"]);
    await node.remove([2]);
    const { total, hits, facets } = await node.search("fox", { facets: ["tag"] });
    assert.deepEqual([total, hits.length, facets], [1, 1, { tag: [] }]);
    assert.deepEqual([await node.suggest("quo"), (await node.search("qoukka")).didYouMean], [[], undefined]);
    assert.deepEqual(await node.sql.all("SELECT * FROM search_terms WHERE term LIKE '%quokka'"), []);
  });

  test("one site's words reach no other's suggestions or spelling", async (t) => {
    const { node } = await setUp(t);
    await node.put({ 1: "numbat" }, 11);
    await node.searchable();
    assert.deepEqual([await node.suggest("num", 11), await node.suggest("num")], [["numbat"], []]);
    assert.equal((await node.search("nubmat")).didYouMean, undefined);
  });

  test("what a search has cached is dropped once OpenSearch catches up", async (t) => {
    const { node } = await setUp(t);
    await node.put({ 3: { blocks: ["fox among many other words"], boost: 50 } });
    assert.deepEqual(await node.find("fox"), ["1", "2"]);
    await node.searchable();
    assert.match((await node.search("fox")).hits[0].url, /3$/);
  });

  test("an outage and rejected bulk items lose nothing", async (t) => {
    const { node, front } = await setUp(t);
    let [resets, rejections] = [3, 5];
    front.intercept = async (request, body, pass) => {
      if (resets-- > 0) return undefined;
      if (!isBulk(request) || rejections-- <= 0) return pass(body);
      const rest = body.split("\n").slice(2).join("\n");
      const { items } = rest ? (await pass(rest))[1] : { items: [] };
      return [200, { items: [{ index: { status: 429, error: { type: "rejected", reason: "busy" } } }, ...items] }];
    };
    await node.put({ 3: "owl", 4: "owl", 5: "owl" });
    assert.equal(await node.searchable(), null);
    assert.ok(rejections < 0);
    assert.deepEqual(await node.find("owl"), ["3", "4", "5"]);
  });

  test("a frozen process is overtaken, and on waking brings back no page and moves no cursor back", async (t) => {
    const { node, front, another, ask, prefix, passTime } = await setUp(t);
    await ask("PUT", `${prefix}/_settings`, { gc_deletes: "0s" });
    await node.put({ 2: "quokka again" });
    const frozen = holdBulk(front);
    const late = node.searchable();
    const wake = await frozen();

    const other = await another();
    await passTime();
    assert.equal(await other.searchable(), null);
    assert.deepEqual(await other.find("again"), ["2"]);
    await other.remove([2]);
    await other.searchable();
    await ask("POST", `${prefix}/_flush`);
    const cursors = () => other.sql.all("SELECT fed FROM search_cursors UNION ALL SELECT fed FROM search_indices");
    const before = await cursors();
    wake();
    assert.equal(await late, null);
    assert.deepEqual(await cursors(), before);
    assert.deepEqual(await other.engine.frequencies(1, ["quokka", "fox"]), [0, 1]);
  });

  test("a worker feeds what a dead process left, and tells of an outage once", async (t) => {
    const { node, front, another, passTime } = await setUp(t);
    await node.put({ 3: "owl" });
    await passTime();
    const { intercept } = front;
    let refused = 0;
    front.intercept = (...args) => (refused++ < 2 ? [500, {}] : intercept(...args));
    const messages = [];
    const worker = await another({ url: front.url });
    worker.keepFeeding((message) => messages.push(message));
    const reader = await another();
    await until(async () => (await reader.find("owl")).length === 1);
    assert.deepEqual(messages, [`OpenSearch at ${new URL(front.url).host} answered 500`]);
  });

  test("closing does not wait for an OpenSearch that hangs", async (t) => {
    const fleet = await newFleet();
    const front = await startFront(t, fleet.opensearch.url);
    const frozen = holdBulk(front);
    const node = await openNode(fleet, { url: front.url });
    await node.put({ 1: "fox" });
    const waiting = node.searchable();
    await frozen();
    assert.deepEqual(await node.find("fox"), []);
    await node.close();
    assert.match(await waiting, /aborted/);
  });

  test("a lost index is named to searchers, and rebuilt", async (t) => {
    const { node, ask, indices } = await setUp(t);
    await ask("DELETE", (await indices())[0]);
    await assert.rejects(node.find("fox"), /has lost the index/);
    assert.equal(await node.searchable(), null);
    assert.deepEqual(await node.find("fox"), ["1", "2"]);
  });

  test("a cursor that the trimmed log has left behind leads to a rebuild", async (t) => {
    const { node } = await setUp(t);
    await node.remove([2]);
    await node.put({ 3: "owl" });
    await node.put({ 4: "owl" });
    await node.sql.all("INSERT INTO marks SELECT 'trimmed', max(sequence) - 1 FROM changes");
    await node.sql.all("DELETE FROM changes WHERE sequence <= (SELECT value FROM marks WHERE name = 'trimmed')");
    assert.equal(await node.searchable(), null);
    assert.deepEqual(await node.engine.frequencies(1, ["quokka", "owl"]), [0, 2]);
  });

  test("search and crawls go on during a rebuild, and the new index has their changes", async (t) => {
    const { node, front, another, indices } = await setUp(t);
    const [old] = await indices();
    const frozen = holdBulk(front);
    const rebuilt = node.rebuild();
    const wake = await frozen();

    const other = await another();
    await other.remove([2]);
    await other.put({ 1: "red hen", 3: "fox" });
    assert.equal(await other.searchable(), null);
    assert.deepEqual(await other.find("fox"), ["3"]);
    wake();
    await rebuilt;
    const now = await indices();
    assert.deepEqual([now.length, now.includes(old)], [1, false]);
    assert.deepEqual(await other.engine.frequencies(1, ["quokka", "fox", "hen"]), [0, 1, 1]);
  });

  test("waiting for one site's pages is not waiting for a site that another process feeds", async (t) => {
    const { node, another } = await setUp(t);
    await (await another()).put({ 1: "grey owl" }, 2);
    await node.put({ 3: "red hen" });
    assert.equal(await node.searchable(1), null);
    assert.deepEqual([await node.find("hen"), (await node.search("owl", {}, 2)).total], [["3"], 0]);
  });

  test("a rebuild needs nothing but the stored documents", async (t) => {
    const { node } = await setUp(t);
    await node.put(Object.fromEntries(Object.values(many(1_100, (n) => [n + 3, "owl"]))));
    await node.searchable();
    const state = async () => [await node.engine.statistics(1), await node.sql.all("TABLE search_terms ORDER BY 1")];
    const before = await state();
    await node.sql.all("TRUNCATE search_pages, search_terms, search_totals");
    await node.rebuild();
    assert.deepEqual(await state(), before);
    assert.deepEqual([(await node.search("owl")).total, await node.suggest("quo")], [1_100, ["quokka"]]);
  });

  test("two databases get an index each by default", async (t) => {
    const nodes = [];
    for (const word of ["fox", "owl"]) {
      const node = await openNode(await newFleet(), { prefix: undefined });
      t.after(node.close);
      await node.put({ 1: word });
      assert.equal(await node.searchable(), null);
      nodes.push(node);
    }
    assert.deepEqual(await nodes[0].engine.frequencies(1, ["fox", "owl"]), [1, 0]);
    assert.deepEqual(await nodes[1].engine.frequencies(1, ["fox", "owl"]), [0, 1]);
  });

  test("the longest words, tags and queries are taken", async (t) => {
    const { node } = await setUp(t);
    const words = Array.from({ length: 330 }, (_, n) => (n + 360).toString(36));
    const long = Array.from({ length: 9_000 }, (_, n) => n.toString(36)).join("");
    await node.put({
      3: { title: long, blocks: [`${long} ${words.join(" ")}`], fields: { tag: ["語".repeat(20_000)] } },
    });
    assert.equal(await node.searchable(), null);
    assert.deepEqual(await node.find(words.join(" ")), ["3"]);
  });

  test("TLS with a private authority and credentials work, and no message shows the password", async (t) => {
    const folder = scratch();
    const openssl = (args) => execFileSync("openssl", args.split(" "), { cwd: folder, stdio: "ignore" });
    const make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1";
    openssl(`${make} -subj /CN=authority -keyout ca.key -out ca.pem`);
    openssl(
      `${make} -subj /CN=front -keyout key -out cert -CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1`,
    );
    const [key, cert] = ["key", "cert"].map((file) => readFileSync(join(folder, file)));
    const { front, another } = await setUp(t, { key, cert });
    const password = "s3cret/@:%é";
    const expected = `Basic ${Buffer.from(`admin:${password}`).toString("base64")}`;
    front.intercept = (request, body, pass) => (request.headers.authorization === expected ? pass(body) : [401, {}]);
    const ca = join(folder, "ca.pem");
    const withPassword = (given) => front.url.replace("//", `//admin:${encodeURIComponent(given)}@`);

    for (const settings of [{ url: withPassword(password) }, { url: front.url, username: "admin", password }]) {
      const node = await another({ ...settings, ca });
      await node.put({ 3: "fox" });
      assert.equal(await node.searchable(), null);
      assert.deepEqual(await node.find("fox"), ["1", "2", "3"]);
    }
    const name = `OpenSearch at ${new URL(front.url).host}`;
    const refused = await another({ url: withPassword("wrong-s3cret"), ca });
    assert.equal(await refused.searchable(), `${name} answered 401. Check its username and password`);
    const untrusting = await another({ url: withPassword(password) });
    await assert.rejects(
      untrusting.find("fox"),
      ({ message }) => /certificate/.test(message) && !/s3cret/.test(message),
    );
  });
});
