import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "../../dist/store/sqlite-file.js";
import { cli, hub, page, scratch, serveSite } from "../support/site.js";

const URL = "http://127.0.0.1:9/";

for (const [args, message] of [
  [["crawl", "ftp://127.0.0.1/"], /URL.*https:\/\//],
  [["crawl", "not a url"], /URL/],
  [["crawl"], /freshdex crawl URL/],
  [["crawl", URL, "--depth", "deep"], /--depth/],
  [["crawl", URL, "--concurrency", "0"], /--concurrency.*1 to/],
  [["crawl", URL, "--mode", "fast"], /--mode/],
  [["crawl", URL, "--exclude", "private"], /--exclude.*\/private/],
  [["crawl", URL, "--frobnicate"], /--frobnicate/],
  [["crawl", "--config", "missing.yaml"], /missing\.yaml/],
  [["serve", "nonsense://x", "--port", "0"], /URL/],
  [["serve", "--parallel", "0"], /--parallel: give 1/],
  [["worker", "--parallel", "0"], /--parallel: give 1/],
  [["search", "x", "--site", "nope"], /nope/],
  [["search", "x".repeat(1001)], /1,?000/],
]) {
  test(`${args.join(" ").slice(0, 60)} gets one message and exit 2, and changes nothing`, async () => {
    const folder = scratch();
    const { code, stdout, stderr } = await cli(folder, args);
    assert.deepEqual([code, stdout, stderr.trim().split("\n").length, readdirSync(folder)], [2, "", 1, []]);
    assert.match(stderr, message);
  });
}

test("an admin token from the environment is not said to be renewed", async () => {
  const { code, stdout, stderr } = await cli(scratch(), ["key", "admin", "--renew"], { FRESHDEX_ADMIN_TOKEN: "old" });
  assert.deepEqual([code, stdout], [2, ""]);
  assert.match(stderr, /FRESHDEX_ADMIN_TOKEN/);
});

test("a site of the settings file is described by that file alone", async (t) => {
  const [site, folder] = [await serveSite(t, hub(3)), scratch()];
  writeFileSync(
    join(folder, "freshdex.yaml"),
    `sites:\n  - name: docs\n    startUrls: ["\${START}"]\n    exclude: [/p0]\n`,
  );
  const env = { START: site.url };
  assert.equal((await cli(folder, ["crawl", "--json"], env)).json().added, 3);
  assert.equal((await cli(folder, ["crawl", site.url, "--json"], env)).json().site, "docs");
  assert.equal((await cli(folder, ["crawl", "docs", "--depth", "1"], env)).code, 2);
  writeFileSync(join(folder, "freshdex.yaml"), `sites: [{ name: renamed, startUrls: "${site.url}" }]`);
  assert.match((await cli(folder, ["crawl"])).stderr, /freshdex delete docs/);
  assert.equal((await cli(folder, ["search", "word1x", "--json"])).json().total, 1);
});

test("crawled text cannot drive the terminal", async (t) => {
  const [site, folder] = [
    await serveSite(t, { "/": page("a\x1b]0;x\x07\u009b2J", "needle \x1b[2J\u202e") }),
    scratch(),
  ];
  await cli(folder, ["crawl", site.url]);
  for (const args of [["search", "needle"], ["search", "needle \x1b\u009b", "--json"], ["export"]]) {
    const { stdout } = await cli(folder, args);
    assert.match(stdout, /needle/);
    assert.doesNotMatch(stdout.replaceAll("\n", ""), /[\p{Cc}\u202e]/u);
  }
});

test("a database from a newer version is refused untouched", async (t) => {
  const [site, folder] = [await serveSite(t, hub(1)), scratch()];
  await cli(folder, ["crawl", site.url]);
  const file = join(folder, ".freshdex/freshdex.db");
  const db = connect(file);
  db.pragma("user_version = 999");
  db.close();
  const before = readFileSync(file);
  const { code, stderr } = await cli(folder, ["crawl"]);
  assert.equal(code, 1);
  assert.match(stderr, /newer Freshdex/);
  assert.deepEqual(readFileSync(file), before);
});
