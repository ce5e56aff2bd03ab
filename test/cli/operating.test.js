import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import Database from "better-sqlite3";
import { notify } from "../../dist/origin/index.js";
import { freePort } from "../real-servers/web-servers.js";
import { startProcess } from "../support/conda.js";
import { findProgram, needs } from "../support/programs.js";
import { cli, hub, page, paths, scratch, serveSite, startCli, tally, until } from "../support/site.js";

async function serve(t, folder, ...args) {
  const run = startCli(t, folder, ["serve", "--port", "0", "--json", ...args], { FRESHDEX_ADMIN_TOKEN: "" });
  const greeting = JSON.parse((await until(() => run.output.stdout)).split("\n")[0]);
  return {
    ...run,
    ...greeting,
    total: async (query) => (await (await fetch(`${greeting.url}/api/search?${query}`)).json()).total,
    stop() {
      run.child.kill("SIGTERM");
      return run.ended;
    },
  };
}

async function crawled(t, routes) {
  const [site, folder] = [await serveSite(t, routes), scratch()];
  await cli(folder, ["crawl", site.url, "--site", "docs"]);
  return { site, folder };
}

test("serve shows the admin token once, logs JSON without secrets, and stops cleanly in mid-run", async (t) => {
  const [site, folder] = [await serveSite(t, { ...hub(3), "/p2": () => undefined }), scratch()];
  const first = await serve(t, folder, site.url, "--parallel", "1");
  const headers = { authorization: `Bearer ${first.adminToken}` };
  assert.equal((await fetch(`${first.url}/metrics`, { headers })).status, 200);
  await until(() => first.total("q=word1x"));
  assert.equal(await first.stop(), 0);
  const entries = first.output.stderr.trim().split("\n").map(JSON.parse);
  assert.deepEqual(
    entries.map(({ level, event }) => `${level} ${event}`),
    ["info listening", "info stopping", "warn run", "info stopped"],
  );
  assert.doesNotMatch(first.output.stderr, /admin-|word1x/);

  site.routes["/p2"] = page("Late", "Latecomer.");
  const second = await serve(t, folder, "--log", "text");
  await until(() => /^\S+Z info +\S+: full run complete.*1 added/m.test(second.output.stderr));
  assert.equal((await fetch(`${second.url}/metrics`, { headers })).status, 200);
  assert.equal(await second.stop(), 0);
  assert.doesNotMatch(second.output.stdout + second.output.stderr, /admin-/);
  assert.equal((await cli(folder, ["serve", "--parallel", "0"])).code, 2);
});

test("the command line works on the folder of a running server, which sees each change", async (t) => {
  const { site, folder } = await crawled(t, hub(20));
  const { total } = await serve(t, folder);
  const run = async (...args) => (await cli(folder, [...args, "--json"])).json();

  site.routes["/p1"] = page("One", "Crawled.");
  assert.deepEqual([(await run("crawl")).updated, await total("q=crawled")], [1, 1]);
  site.routes["/p2"] = page("Two", "Notified.");
  assert.deepEqual([(await run("notify", `${site.url}p2`)).updated, await total("q=notified")], [1, 1]);
  assert.equal((await run("search", "notified")).total, 1);

  site.routes["/"] = page("Home", "Welcome home.", paths(3));
  assert.deepEqual([(await run("crawl")).held, await total("q=word9x")], [17, 1]);
  assert.deepEqual([(await run("approve")).removed, await total("q=only")], [17, 1]);
  await run("delete", "docs");
  assert.equal(await total("q=crawled"), 0);
  await run("crawl", site.url);
  assert.equal(await total("q=crawled"), 1);
});

test("a backup taken in the middle of a served run restores to a folder that resumes it", async (t) => {
  const routes = hub(30);
  const [site, folder] = [await serveSite(t, { ...routes, "/p9": () => undefined }), scratch()];
  const server = await serve(t, folder, site.url);
  await until(async () => (await server.total("q=only")) === 29);
  const backup = (await cli(folder, ["backup", "copy.db", "--json"])).json();
  assert.equal(statSync(backup.file).mode & 0o777, 0o600);
  assert.deepEqual(readdirSync(folder).sort(), [".freshdex", "copy.db"]);
  await server.stop();

  const other = scratch();
  assert.equal((await cli(other, ["restore", backup.file, "--json"])).json()[0].pages, 30);
  const db = new Database(join(other, ".freshdex/freshdex.db"));
  const pragmas = ["journal_mode", "auto_vacuum", "integrity_check"].map((name) => db.pragma(name, { simple: true }));
  db.close();
  assert.deepEqual(pragmas, ["wal", 2, "ok"]);
  assert.equal((await cli(other, ["search", "word3x", "--json"])).json().total, 1);
  assert.equal((await cli(other, ["key", "admin"], { FRESHDEX_ADMIN_TOKEN: "" })).stdout.trim(), server.adminToken);
  Object.assign(site, { routes, log: [] });
  assert.deepEqual(tally((await cli(other, ["crawl", "--json"])).json()), {
    outcome: "complete",
    added: 1,
    unchanged: 30,
  });
  assert.deepEqual(site.requested(200), ["/p9"]);
});

test("backup and restore overwrite nothing unasked, and a failure leaves no file", async (t) => {
  const { folder } = await crawled(t, hub(3));
  const fails = async (args, code, message) => {
    const run = await cli(folder, args);
    assert.deepEqual([run.code, message.test(run.stderr)], [code, true], run.stderr);
  };
  writeFileSync(join(folder, "copy.db"), "Precious.");
  await fails(["backup", "copy.db"], 2, /exists.*--force/);
  await fails(["backup", ".freshdex/freshdex.db", "--force"], 2, /live database/);
  await fails(["backup", "no/copy.db"], 2, /no folder/);
  await fails(["backup", "x.db", "--data", "new"], 2, /nothing to back up/);
  await fails(["restore", "copy.db", "--data", "new"], 1, /not a database/);
  assert.equal(readFileSync(join(folder, "copy.db"), "utf8"), "Precious.");

  assert.equal((await cli(folder, ["backup", "copy.db", "--force"])).code, 0);
  await fails(["restore", "copy.db"], 2, /empty folder/);
  writeFileSync(join(folder, "cut.db"), readFileSync(join(folder, "copy.db")).subarray(0, 40_000));
  await fails(["restore", "cut.db", "--data", "new"], 1, /malformed|damaged/);
  writeFileSync(join(folder, "empty.db"), "");
  await fails(["restore", "empty.db", "--data", "new"], 1, /no Freshdex database/);
  assert.deepEqual([readdirSync(join(folder, "new")), existsSync(join(folder, "x.db"))], [[], false]);
});

test("the manual's nginx settings serve everything under a path prefix", needs("nginx"), async (t) => {
  const { site, folder } = await crawled(t, hub(3));
  const [port, prefix] = [await freePort(), scratch()];
  const front = `http://127.0.0.1:${port}/search`;
  const { url, adminToken: key } = await serve(t, folder, "--public-url", front);
  const manual = readFileSync(new URL("../../docs/deployment.md", import.meta.url), "utf8");
  const location = /```nginx\n(.*?)```/s.exec(manual)[1].replace("http://127.0.0.1:7373", url);
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((use) => `${use}_temp_path ${use};`);
  writeFileSync(
    join(prefix, "nginx.conf"),
    `daemon off; master_process off; pid pid; events {}
    http { access_log off; ${temporary.join(" ")} server { listen 127.0.0.1:${port}; ${location} } }`,
  );
  const flags = ["-e", "stderr", "-p", prefix, "-c", "nginx.conf"];
  const nginx = await startProcess(findProgram("nginx"), flags, { url: front, ready: "/healthz", folder: prefix });
  t.after(nginx.close);

  const results = await fetch(`${front}?q=word1x`);
  const html = await results.text();
  assert.ok(html.includes(`${site.url}p1`));
  for (const [, link] of html.matchAll(/<(?:script|link)[^>]* (?:src|href)="(?!data:)([^"]+)"/g)) {
    assert.equal((await fetch(new URL(link, results.url))).status, 200, link);
  }
  assert.deepEqual((await (await fetch(`${front}/openapi.json`)).json()).servers, [{ url: front }]);
  site.routes["/p1"] = page("One", "Proxied.");
  // More than nginx takes by default.
  await notify([`${site.url}p1`, ...paths(1_500, "x".repeat(1_000))], { server: front, key });
  await until(async () => (await (await fetch(`${front}/api/search?q=proxied`)).json()).total);
});
