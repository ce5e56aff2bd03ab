import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { BIN, cli, hub, page, paths, scratch, serveSite, setUp, startCli, tally, until } from "../support/site.js";

const pagesIn = async (folder) => (await cli(folder, ["sites", "--json"])).json()[0]?.pages;

/** Starts a crawl that commits all but one page, on which it hangs. */
async function stuckCrawl(t, site, folder, expected) {
  const last = site.routes["/p9"];
  site.routes["/p9"] = () => undefined;
  const run = startCli(t, folder, ["crawl", site.url, "--json"]);
  await until(async () => site.requested().includes("/p9") && (await pagesIn(folder)) === expected);
  site.routes["/p9"] = last;
  site.log.length = 0;
  return run;
}

for (const validators of [true, false]) {
  test(`after kill -9, search works and the next run resumes ${validators ? "with" : "without"} validators`, async (t) => {
    const routes = Object.entries(hub(10)).map(([path, body]) => [path, validators ? body : { body, headers: {} }]);
    const [site, folder] = [await serveSite(t, Object.fromEntries(routes)), scratch()];
    const run = await stuckCrawl(t, site, folder, 10);

    const second = await cli(folder, ["crawl", "--json"]);
    assert.deepEqual([second.code, second.json().outcome], [4, "locked"]);
    assert.ok(second.json().message.includes(`process ${run.child.pid}`));

    run.child.kill("SIGKILL");
    await run.ended;
    assert.equal((await cli(folder, ["search", "word3x", "--json"])).json().total, 1);
    assert.deepEqual(tally((await cli(folder, ["crawl", "--json"])).json()), {
      outcome: "complete",
      added: 1,
      unchanged: 10,
    });
    assert.deepEqual(site.requested(200), validators ? ["/p9"] : ["/", "/p9"]);
  });
}

test("Ctrl-C stops cleanly, with a report, and sweeps nothing", async (t) => {
  const [site, folder] = [await serveSite(t, hub(10)), scratch()];
  await cli(folder, ["crawl", site.url]);
  site.routes["/"] = page("Home", "Welcome home.", paths(10).slice(1));
  site.log.length = 0;
  const run = await stuckCrawl(t, site, folder, 11);
  run.child.kill("SIGINT");
  assert.equal(await run.ended, 3);
  assert.deepEqual([JSON.parse(run.output.stdout).outcome, await pagesIn(folder)], ["incomplete", 11]);
  assert.equal((await cli(folder, ["crawl", "--json"])).json().removed, 1);
});

test("an unreachable host gives a failed report that names the cause, and a row in the error log", async (t) => {
  const [site, folder] = [await serveSite(t, {}), scratch()];
  site.close();
  const run = await cli(folder, ["crawl", site.url, "--json"]);
  assert.deepEqual([run.code, run.json().outcome], [1, "failed"]);
  assert.match(run.json().message, /refused/);
  assert.match((await cli(folder, ["status", "--json"])).json()[0].errors[0].message, /refused/);
});

test("a store that cannot grow gives a failed report and a logged error, and the next run completes", async (t) => {
  const [site, folder] = [await serveSite(t, hub(60)), scratch()];
  for (const path of paths(60)) site.routes[path] = page(path, randomBytes(40_000).toString("base64"));
  const limited = `ulimit -f 3000; exec "$0" "$1" crawl "$2" --json`;
  const stdout = await new Promise((resolve) => {
    execFile("sh", ["-c", limited, process.execPath, BIN, site.url], { cwd: folder }, (_, output) => resolve(output));
  });
  assert.equal(JSON.parse(stdout).outcome, "failed");
  assert.match(JSON.parse(stdout).message, /cannot write.*disk/);
  assert.match((await cli(folder, ["status", "--json"])).json()[0].errors[0].message, /cannot write/);
  assert.equal((await cli(folder, ["crawl", "--json"])).json().outcome, "complete");
  assert.equal(await pagesIn(folder), 61);
});

test("on one instance, different sites run at once and the same site does not", async (t) => {
  const { freshdex, site } = await setUp(t, hub(5));
  const other = await serveSite(t, hub(7));
  const reports = await Promise.all([site.url, other.url, site.url].map((url) => freshdex.crawl(url)));
  assert.deepEqual(reports.map(({ outcome, added }) => `${outcome} ${added}`).sort(), [
    "complete 6",
    "complete 8",
    "locked 0",
  ]);
  await freshdex.delete(site.url);
  assert.deepEqual(
    (await freshdex.search("word1x")).hits.map(({ url }) => url),
    [`${other.url}p1`],
  );
});

test("serve crawls its URL and answers searches", async (t) => {
  const site = await serveSite(t, hub(2));
  const run = startCli(t, scratch(), ["serve", site.url, "--port", "0"]);
  await until(() => run.output.stdout.includes("3 added"));
  const [url] = run.output.stdout.match(/http:\S+/);
  assert.equal((await (await fetch(`${url}api/search?q=word1x`)).json()).hits[0].url, `${site.url}p1`);
  run.child.kill("SIGTERM");
  assert.equal(await run.ended, 0);
});
