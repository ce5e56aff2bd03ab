import assert from "node:assert/strict";
import { once } from "node:events";
import { get } from "node:http";
import { test } from "node:test";
import { LIMITS } from "../../dist/limits.js";
import { startServer } from "../../dist/server/server.js";
import { backendOf, hit, KEY, serve } from "./fixture.js";

const SITES = [
  { name: "docs", hits: [hit("green"), hit("black"), hit("oolong")] },
  { name: "staff", private: true, hits: [hit("salaries")] },
  { name: "board", private: true, hits: [hit("minutes")] },
];

async function titles(url, headers) {
  return (await (await fetch(url, { headers })).json()).hits.map(({ title }) => title);
}

test("a search answers with the query, the total and the requested slice of hits", async (t) => {
  const response = await fetch(`${await serve(t, SITES)}/api/search?q=t%C3%A9a+%26&site=docs&limit=1&offset=1`);
  assert.deepEqual(await response.json(), { query: "téa &", total: 3, hits: [hit("black")] });
});

test("empty parameters mean the defaults", async (t) => {
  const url = `${await serve(t, SITES)}/api/search?q=tea&site=&limit=&offset=&filter=`;
  assert.deepEqual(await titles(url), ["green", "black", "oolong"]);
});

test("bad input is refused with a message that names the field", async (t) => {
  const url = await serve(t, SITES);
  for (const [parameters, status, field] of [
    ["limit=ten", 400, "limit"],
    ["limit=0", 400, "limit"],
    ["offset=-1", 400, "offset"],
    ["offset=1e99", 400, "offset"],
    ["site=other", 400, "site"],
    ["filter=lang:en", 400, "filter"],
    [`q=${"a".repeat(LIMITS.queryChars + 1)}`, 413, "q"],
  ]) {
    const response = await fetch(`${url}/api/search?${parameters}`);
    assert.deepEqual([response.status, (await response.json()).error.split(":")[0]], [status, field]);
  }
  for (const query of ["%E0%A4%A", "%00", "字".repeat(LIMITS.queryChars)]) {
    assert.equal((await fetch(`${url}/api/search?q=${query}`)).status, 200);
  }
});

test("without a valid key, no route shows anything of a private site", async (t) => {
  const url = await serve(t, SITES);
  for (const route of ["/", "/api/search"]) {
    for (const parameters of ["", "q=tea", "q=tea&key=wrong", "q=tea&site=other"]) {
      assert.doesNotMatch(await (await fetch(`${url}${route}?${parameters}`)).text(), /staff|salaries|board|minutes/);
    }
    for (const parameters of ["site=staff", "site=docs&site=staff", "site=staff&key=wrong", `site=board&key=${KEY}`]) {
      const response = await fetch(`${url}${route}?q=tea&${parameters}`);
      assert.deepEqual([response.status, response.headers.get("www-authenticate")], [401, "Bearer"]);
    }
  }
});

test("a key in the header or the address opens the sites it is for", async (t) => {
  const url = `${await serve(t, SITES)}/api/search?q=tea`;
  assert.deepEqual(await titles(url, { authorization: `bearer ${KEY}` }), ["green", "black", "oolong", "salaries"]);
  assert.deepEqual(await titles(`${url}&site=staff&key=${KEY}`), ["salaries"]);
});

test("a server on loopback answers only to this machine's names", async (t) => {
  const url = await serve(t, SITES);
  for (const [host, status] of [
    ["localhost:7373", 200],
    ["LOCALHOST", 200],
    ["127.0.0.1", 200],
    ["[::1]:7373", 200],
    ["search.example", 403],
    ["localhost.example", 403],
    ["127.0.0.1.example", 403],
  ]) {
    const [response] = await once(get(`${url}/healthz`, { headers: { host } }), "response");
    assert.equal(response.resume().statusCode, status, host);
  }
});

test("a failing store makes the server unhealthy, and only the log says why", async (t) => {
  const backend = backendOf(SITES);
  const server = await startServer(backend, { port: 0, host: "127.0.0.1" });
  t.after(() => server.close());
  assert.deepEqual(await (await fetch(`${server.url}/healthz`)).json(), { status: "ok" });

  const log = t.mock.method(console, "error", () => {});
  backend.sites = () => Promise.reject(new Error("disk I/O error"));
  const response = await fetch(`${server.url}/healthz`);
  assert.equal(response.status, 500);
  assert.doesNotMatch(await response.text(), /disk/);
  assert.match(log.mock.calls[0].arguments[0], /disk I\/O error/);
});

test("an address that cannot be used is a usage error that names the fix", async (t) => {
  const taken = Number(new URL(await serve(t, SITES)).port);
  for (const [port, host, message] of [
    [taken, "127.0.0.1", /^port: \d+ is already in use.*--port/],
    [70_000, "127.0.0.1", /^port: 70000 is not a port/],
    [0, "", /^host: /],
  ]) {
    await assert.rejects(startServer(backendOf(SITES), { port, host }), { name: "UsageError", message });
  }
});
