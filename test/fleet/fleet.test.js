import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { open } from "../../dist/index.js";
import { needsFleet, newFleet, onDatabase } from "../support/fleet.js";
import {
  cli,
  collect,
  EMBEDDED,
  hub,
  page,
  scratch,
  serveSite,
  setUp,
  startCli,
  tally,
  until,
} from "../support/site.js";

/** A folder whose settings file names a new fleet, and an instance on it. */
async function fleetIn(t, sites = [], folder = scratch()) {
  const settings = await newFleet();
  const config = join(folder, "freshdex.yaml");
  writeFileSync(config, JSON.stringify({ ...settings, sites }));
  const freshdex = await open({ config, data: join(folder, ".freshdex") });
  t.after(() => freshdex.close());
  const runs = async () =>
    (await onDatabase(settings.database, "SELECT mode, report FROM freshdex.runs ORDER BY token")).rows;
  return { ...settings, folder, freshdex, runs, found: async (query) => (await freshdex.search(query)).total };
}

test("one of the two settings alone is refused with the reason, and a password is never shown", async () => {
  for (const [yaml, message] of [
    ["database: postgres://me:s3cret@127.0.0.1:9/x", /opensearch: set it too/],
    ["opensearch: http://me:s3cret@127.0.0.1:9", /database: set it too/],
    [
      "database: postgres://me:s3cret@127.0.0.1:9/x\nopensearch: http://127.0.0.1:9",
      /cannot open PostgreSQL at 127.0.0.1:9/,
    ],
  ]) {
    const folder = scratch();
    writeFileSync(join(folder, "freshdex.yaml"), yaml);
    const { stderr } = await cli(folder, ["sites"]);
    assert.match(stderr, message);
    assert.doesNotMatch(stderr, /s3cret/);
  }
});

test("the embedded default loads none of the fleet's libraries", async (t) => {
  const [site, folder] = [await serveSite(t, hub(1)), scratch()];
  const { code, stderr } = await cli(folder, ["crawl", site.url], { NODE_DEBUG: "module" });
  assert.equal(code, 0);
  assert.match(stderr, /node_modules\/better-sqlite3/);
  assert.doesNotMatch(stderr, /node_modules\/(?:pg|graphile-worker|@opensearch-project)\//);
});

describe("a fleet", { ...needsFleet(), concurrency: true }, () => {
  test("fires a scheduled run once, and its servers hand runs and notifications to the workers", async (t) => {
    const site = await serveSite(t, hub(5));
    const { folder, freshdex, runs, found } = await fleetIn(t, [{ name: "docs", startUrls: [site.url] }]);
    const workers = [1, 2, 3].map(() => startCli(t, folder, ["worker"]));
    await until(
      async () => workers.every(({ output }) => output.stderr.includes("Working")) && (await runs())[0]?.report,
    );
    assert.equal(await found("word3x"), 1);

    await freshdex.keepFresh();
    site.routes["/p1"] = page("Page 1", "Notified.");
    await freshdex.enqueue([`${site.url}p1`]);
    await until(async () => (await found("notified")) === 1);
    assert.equal((await freshdex.crawl("docs", { mode: "minimal" })).outcome, "complete");
    assert.deepEqual(
      (await runs()).map(({ mode }) => mode),
      ["full", "minimal"],
    );
    await until(() => workers.some(({ output }) => output.stdout.includes("6 unchanged")));
    for (const { child, ended } of workers) assert.equal(child.kill("SIGTERM") && (await ended), 0);
  });

  test("resumes a frozen worker's run within 30 seconds, and the old worker, on waking, writes nothing", async (t) => {
    const site = await serveSite(t, hub(5));
    let answer;
    site.routes["/p4"] = () => new Promise((resolve) => (answer = resolve));
    const { folder, runs, found } = await fleetIn(t, [{ name: "docs", startUrls: [site.url] }]);
    const frozen = startCli(t, folder, ["worker"]);
    await until(async () => answer && (await found("word3x")) === 1);
    frozen.child.kill("SIGSTOP");
    site.routes["/p4"] = page("Page 4", "Current.");
    startCli(t, folder, ["worker"]);
    await until(async () => (await runs())[1]?.report);

    answer(page("Page 4", "Outdated."));
    frozen.child.kill("SIGCONT");
    await until(() => /failed|incomplete/.test(frozen.output.stdout));
    assert.deepEqual([await found("current"), await found("outdated"), (await runs())[0].report], [1, 0, null]);
  });

  test("lets the owner stop a run that another process has", async (t) => {
    const site = await serveSite(t, { ...hub(1), "/p0": () => undefined });
    const { folder, freshdex } = await fleetIn(t);
    const run = startCli(t, folder, ["crawl", site.url, "--json"]);
    await until(() => site.requested().includes("/p0"));
    assert.equal((await freshdex.crawl(site.url)).outcome, "locked");
    assert.deepEqual([await freshdex.stop(), await run.ended], [true, 3]);
  });

  test("takes in a data folder whole, with no recrawl", async (t) => {
    const folder = scratch();
    const routes = { ...hub(20), "/p0": '<title>Page 0</title><p>See <a href="/p1">the wombat page</a>.</p>' };
    const embedded = await setUp(t, routes, {
      data: join(folder, ".freshdex"),
      ...EMBEDDED,
    });
    await embedded.crawl();
    const everything = async (freshdex) => ({
      pages: await collect(freshdex.export()),
      hits: (await freshdex.search("page", { limit: 30 })).hits.map(({ url }) => url).sort(),
      explanation: await freshdex.explain(`${embedded.site.url}p1`),
      changes: await freshdex.changes(),
      key: await freshdex.keys.forSite("notify"),
    });
    const before = await everything(embedded.freshdex);

    const { freshdex } = await fleetIn(t, [], folder);
    embedded.site.log.length = 0;
    assert.equal((await cli(folder, ["migrate", "--json"])).json()[0].pages, 21);
    assert.deepEqual([await everything(freshdex), embedded.site.log], [before, []]);
    assert.equal((await cli(folder, ["migrate"])).code, 2);
    embedded.site.routes["/p5"] = page("Page 5", "Edited.");
    assert.deepEqual(tally(await freshdex.crawl()), { outcome: "complete", updated: 1, unchanged: 20 });
    assert.equal((await freshdex.changes({ since: before.changes.cursor })).changes.length, 1);
  });

  test("refuses a database from a newer version", async (t) => {
    const { database, opensearch } = await fleetIn(t);
    await onDatabase(database, "UPDATE freshdex.versions SET steps = 99 WHERE track = 'store'");
    await assert.rejects(open({ database, opensearch }), /newer Freshdex/);
  });
});
