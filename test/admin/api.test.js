import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as z from "zod";
import { EMBEDDED, hub, page, scratch, serveSite, startCli, until } from "../support/site.js";
import { serveAdmin, stall } from "./served.js";

const patch = (body) => ({ method: "PATCH", body });

async function adminOperations(ask) {
  const { paths } = (await ask("/openapi.json")).json;
  return Object.entries(paths)
    .filter(([path]) => path.startsWith("/api/admin/"))
    .flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => ({
        ...operation,
        path: path.replace("{site}", "docs"),
        method: method.toUpperCase(),
      })),
    );
}

test("every admin route takes the admin token in a header, and nothing else", async (t) => {
  const { ask, token, freshdex, site } = await serveAdmin(t, hub(1));
  const operations = await adminOperations(ask);
  assert.ok(operations.length >= 30);
  const others = [{}, { cookie: `token=${token}` }];
  for (const use of ["search", "notify"]) others.push({ authorization: `Bearer ${await freshdex.keys.forSite(use)}` });
  for (const { path, method } of operations) {
    for (const headers of others) {
      assert.equal((await ask(`${path}?key=${token}`, { method, ...headers })).status, 401, `${method} ${path}`);
    }
    const preflight = { method: "OPTIONS", origin: site.origin, "access-control-request-headers": "authorization" };
    assert.equal((await ask(path, preflight)).headers["access-control-allow-origin"], undefined);
  }
  const { headers } = await ask("/admin");
  assert.match(headers["content-security-policy"], /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
  assert.equal(headers["set-cookie"], undefined);
});

test("what is read has the shape that /openapi.json gives", async (t) => {
  const { ask, token, site, crawl } = await serveAdmin(t, hub(2));
  site.routes["/p0"] = page("Page 0", "About word0x only, still.");
  await crawl();
  for (const { path, method, responses } of await adminOperations(ask)) {
    if (method !== "GET") continue;
    const { json } = await ask(`${path}?url=/p0`, { authorization: `Bearer ${token}` });
    assert.ifError(z.fromJSONSchema(responses[200].content["application/json"].schema).safeParse(json).error);
  }
});

test("a site is added from a URL, shows its progress, and can be stopped, run again and deleted", async (t) => {
  const { sites, docs, site, idle, indexed } = await serveAdmin(t, hub(3), { crawled: false });
  const gate = stall(site, "/p2");
  assert.equal((await sites("", { body: { url: site.url, name: "docs" } })).status, 201);
  await until(async () => (await docs("")).json.run.progress?.visited >= 3);
  assert.equal((await sites("", { body: { url: site.url } })).status, 409);
  assert.equal((await docs("/runs", { body: {} })).status, 409);

  const stopped = (await docs("/stop", { body: {} })).json;
  assert.deepEqual([stopped.crawling, stopped.lastRun.outcome], [false, "incomplete"]);
  gate.release();
  for (const mode of ["full", "minimal", "none", "full"]) {
    assert.equal((await docs("/runs", { body: { mode } })).status, 202);
    await idle();
  }
  const runs = (await docs("/runs")).json;
  assert.deepEqual(
    runs.map(({ mode }) => mode),
    ["full", "none", "minimal", "full", "full"],
  );
  assert.ok(runs[0].bytesSaved > 500 && runs.at(-1).bytesSaved === 0);
  assert.equal((await indexed()).length, 4);

  assert.equal((await docs("", { method: "DELETE" })).status, 204);
  assert.deepEqual([(await sites("")).json, (await docs("")).status], [[], 404]);
});

test("a run of another process is named, and left alone", async (t) => {
  const { docs, site, data, indexed } = await serveAdmin(t, hub(2), EMBEDDED);
  const gate = stall(site, "/p1");
  const { child, ended } = startCli(t, scratch(), ["crawl", "docs", "--data", data]);
  await gate.reached;
  const holder = new RegExp(`a full run by process ${child.pid}`);
  assert.match((await docs("")).json.holder, holder);
  for (const [path, request] of [
    ["/stop", { body: {} }],
    ["/runs", { body: {} }],
    ["/exclude", { body: { url: "/p0" } }],
    ["", { method: "DELETE" }],
  ]) {
    const { status, json } = await docs(path, request);
    assert.equal(status, 409, path);
    assert.match(json.error, holder);
  }
  gate.release();
  assert.deepEqual([await ended, (await indexed()).length], [0, 3]);
});

test("a preview lists what settings would remove, and saves nothing", async (t) => {
  const { docs, site, indexed } = await serveAdmin(t, hub(2));
  site.log.length = 0;
  const { changes } = (await docs("/preview", { body: { settings: { exclude: ["/p1"] } } })).json;
  assert.deepEqual(
    changes.map(({ change, url }) => [change, url]),
    [["removed", `${site.origin}/p1`]],
  );
  assert.deepEqual([site.pagesRequested(), (await indexed()).length], [[], 3]);
  assert.deepEqual((await docs("/settings")).json.settings.exclude, []);
});

test("settings change field by field, null resets one, and a bad one is named", async (t) => {
  const { docs } = await serveAdmin(t, hub(1));
  await docs("/settings", patch({ depth: "3", adaptive: { everyMinutes: 5 } }));
  const { settings } = (await docs("/settings", patch({ depth: null, adaptive: { requestsPerDay: 7 } }))).json;
  assert.deepEqual([settings.depth, settings.adaptive], [undefined, { everyMinutes: 5, requestsPerDay: 7 }]);
  assert.match((await docs("/settings", patch({ concurrency: 0 }))).json.error, /^concurrency: must be/);
  assert.match((await docs("/settings", patch({ name: "other" }))).json.error, /^name: there is no such setting/);
});

test("no route sets what reaches into the machine, shows a secret, or sends one elsewhere", async (t) => {
  process.env.ADMIN_TEST_SECRET = "hunter2";
  const hooks = await serveSite(t, { "/hook-secret": 200 });
  const flags = { auth: { bearer: { env: "ADMIN_TEST_SECRET" } }, webhooks: [`${hooks.origin}/hook-secret`] };
  const { docs, sites } = await serveAdmin(t, hub(1), { flags });
  for (const [name, value] of Object.entries({
    plugins: ["./x.js"],
    ca: "./ca.pem",
    auth: null,
    proxy: hooks.origin,
  })) {
    const settings = { [name]: value };
    for (const { status, json } of [
      await docs("/settings", patch(settings)),
      await docs("/preview", { body: { settings } }),
      await sites("", { body: { url: hooks.url, settings } }),
    ]) {
      assert.deepEqual([status, json.error.split(":")[0]], [400, name]);
    }
  }
  assert.match((await docs("/settings", patch({ startUrls: [hooks.url] }))).json.error, /credentials/);
  const { text, json } = await docs("/settings", patch({ depth: 2 }));
  assert.deepEqual(json.hidden, ["auth", "webhooks"]);
  assert.doesNotMatch(text, /hunter2|ADMIN_TEST_SECRET|hook-secret/);
});

test("a site of the settings file can be run, but not changed", async (t) => {
  const site = await serveSite(t, hub(1));
  const config = join(scratch(), "freshdex.yaml");
  writeFileSync(config, `sites: [{ name: docs, startUrls: ["${site.url}"], auth: { bearer: hunter2 } }]`);
  const { docs, idle, indexed } = await serveAdmin(t, site, { config, crawled: false });
  assert.doesNotMatch((await docs("/settings")).text, /hunter2/);
  await docs("/runs", { body: {} });
  await idle();
  for (const [path, request] of [
    ["/settings", patch({ depth: 1 })],
    ["/exclude", { body: { url: "/p0" } }],
    ["/synonyms", { body: { words: ["a", "b"] } }],
    ["", { method: "DELETE" }],
  ]) {
    const { status, json } = await docs(path, request);
    assert.deepEqual([status, /settings file/.test(json.error)], [409, true], path);
  }
  assert.equal((await indexed()).length, 2);
  const { widgetTag, search } = (await docs("/keys")).json;
  assert.ok(widgetTag.includes(`data-site="docs" data-key="${search}"`));
  assert.notEqual((await docs("/keys", { body: { renew: "search" } })).json.search, search);
});

test("best bets and synonyms that are added at once all apply to the next search", async (t) => {
  const { docs, find } = await serveAdmin(t, hub(2));
  await Promise.all([
    docs("/best-bets", { body: { queries: ["helpdesk"], url: "/p0" } }),
    docs("/synonyms", { body: { words: ["kettle", "word1x"] } }),
    docs("/synonyms", { body: { words: ["teapot", "word0x"] } }),
  ]);
  assert.deepEqual([await find("helpdesk"), await find("kettle"), await find("teapot")], [["/p0"], ["/p1"], ["/p0"]]);
});
