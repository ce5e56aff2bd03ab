import assert from "node:assert/strict";
import { after, test } from "node:test";
import { createClient } from "freshdex/client";
import * as z from "zod";
import { LIMITS } from "../../dist/limits.js";
import { startServer } from "../../dist/server/server.js";
import { listen, serveSites, titles } from "./served.js";

const { ask, url, freshdex, key } = await serveSites({ after });
const search = async (parameters) => (await ask(`/api/search?${parameters}`)).json;

test("a search gives the library's answer for the slice asked for", async () => {
  const answer = await search("q=t%C3%A9a+%26&site=docs&limit=1&offset=1");
  assert.deepEqual([answer.query, answer.total, answer.hits.length], ["téa &", 3, 1]);
  assert.deepEqual(answer, await freshdex.search("téa &", { site: "docs", limit: 1, offset: 1 }));
});

test("empty parameters mean the defaults", async () => {
  const answer = await search("q=tea&site=&limit=&offset=&filter=&facet=&sort=&key=&count=");
  assert.deepEqual(titles(answer), ["Assam", "Kettles", "Matcha", "Sencha"]);
});

test("sites, filters and facets repeat, and dates sort", async () => {
  assert.equal((await search("q=tea&site=docs&site=shop")).total, 4);
  assert.equal((await search("q=tea&filter=section:black&filter=section:green-teas")).total, 3);
  assert.deepEqual(titles(await search("q=tea&site=docs&filter=section:-green-teas")), ["Assam"]);
  const { hits, facets } = await search("q=tea&filter=section:green-teas&facet=section&facet=site&sort=date");
  assert.deepEqual([hits[0].title, hits[1].title], ["Matcha", "Sencha"]);
  assert.deepEqual(facets.section, [
    { value: "green-teas", count: 2 },
    { value: "black", count: 1 },
  ]);
  assert.equal(facets.site[0].value, "docs");
});

test("suggestions come as JSON or in the browsers' format", async () => {
  assert.deepEqual((await ask("/api/suggest?q=senc")).json, { query: "senc", suggestions: ["sencha"] });
  const { json, headers } = await ask("/api/suggest?q=senc&format=opensearch");
  assert.deepEqual([json, headers["content-type"]], [["senc", ["sencha"]], "application/x-suggestions+json"]);
});

test("bad input is refused with a message that names the field", async () => {
  for (const [parameters, status, field] of [
    ["limit=ten", 400, "limit"],
    ["limit=1001", 400, "limit"],
    ["offset=-1", 400, "offset"],
    ["offset=1e99", 400, "offset"],
    ["sort=price", 400, "sort"],
    ["count=maybe", 400, "count"],
    ["filter=english", 400, "filter[0]"],
    ["facet=a&".repeat(LIMITS.listItems + 1), 413, "facet"],
    [`q=${"a".repeat(LIMITS.queryChars + 1)}`, 413, "q"],
  ]) {
    const answer = await ask(`/api/search?${parameters}`);
    assert.deepEqual([answer.status, answer.json.error.split(":")[0]], [status, field]);
  }
  for (const query of ["%E0%A4%A", "%00", encodeURIComponent("字".repeat(LIMITS.queryChars))]) {
    assert.equal((await ask(`/api/search?q=${query}`)).status, 200);
  }
  assert.equal((await ask("/api/events", { body: "{" })).status, 400);
});

test("an oversized address or body gets 413, with or without a length", async () => {
  assert.equal((await ask(`/api/search?q=${"a".repeat(100_000)}`)).status, 413);
  const body = " ".repeat(LIMITS.requestBytes * 4);
  assert.equal((await ask("/api/events", { body })).status, 413);
  assert.equal((await ask("/api/events", { body, "transfer-encoding": "chunked" })).status, 413);
  assert.equal((await ask("/healthz")).status, 200);
});

test("real answers have the shapes that /openapi.json gives, and nothing more", async () => {
  const { paths, servers } = (await ask("/openapi.json")).json;
  assert.deepEqual(servers, [{ url }]);
  const limit = paths["/api/search"].get.parameters.find(({ name }) => name === "limit");
  assert.deepEqual(limit.schema, { type: "integer", default: 10, minimum: 0, maximum: 1_000 });
  const authorization = `Bearer ${await freshdex.keys.admin()}`;
  for (const path of [
    "/api/search?q=tea&facet=*",
    "/api/search?q=steepign",
    "/api/suggest?q=te",
    "/api/queries?site=docs",
  ]) {
    const { schema } = paths[path.split("?")[0]].get.responses[200].content["application/json"];
    assert.equal(z.fromJSONSchema(schema).safeParse((await ask(path, { authorization })).json).error, undefined, path);
  }
});

test("the client searches, suggests, counts and throws the server's message", async () => {
  const client = createClient({ url: `${url}/`, site: ["docs", "staff"], key });
  const found = await client.search("tea", { filters: { site: ["staff"] }, facets: ["site"], count: false });
  assert.deepEqual([titles(found), found.facets.site.length], [["Salaries"], 2]);
  assert.deepEqual((await client.suggest("zill")).suggestions, ["zillions"]);
  await client.count({ type: "click", query: "tea", url: found.hits[0].url });
  assert.deepEqual((await freshdex.analytics.report({ site: "staff" })).clicks, [{ url: found.hits[0].url, count: 1 }]);
  await assert.rejects(client.search("tea", { limit: -1 }), { name: "ApiError", status: 400, message: /^limit: / });
});

test("a failing store makes the server unhealthy, and only the log says why", async (t) => {
  assert.deepEqual((await ask("/healthz")).json, { status: "ok" });
  const log = t.mock.method(console, "error", () => {});
  t.mock.method(freshdex, "sites", () => Promise.reject(new Error("disk I/O error")));
  const { status, text } = await ask("/healthz");
  assert.equal(status, 500);
  assert.doesNotMatch(text, /disk/);
  assert.match(log.mock.calls[0].arguments[0], /disk I\/O error/);
});

test("the search page's failures go to the same log as the API's", async (t) => {
  const logged = [];
  const { ask } = await listen(t, freshdex, { onError: (message) => logged.push(message) });
  t.mock.method(freshdex, "sites", () => Promise.reject(new Error("disk I/O error")));
  assert.deepEqual([(await ask("/")).status, logged], [500, ["GET / failed: disk I/O error"]]);
});

test("an address that cannot be used is a usage error that names the fix", async () => {
  for (const [options, message] of [
    [{ port: Number(new URL(url).port) }, /^port: \d+ is already in use.*--port/],
    [{ port: 70_000 }, /^port: 70000 is not a port/],
    [{ host: "" }, /^host: /],
    [{ publicUrl: "/search" }, /^--public-url: /],
  ]) {
    await assert.rejects(startServer(freshdex, { port: 0, host: "127.0.0.1", ...options }), {
      name: "UsageError",
      message,
    });
  }
});
