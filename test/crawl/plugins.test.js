import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { connect } from "../../dist/store/sqlite-file.js";
import { cli, collect, hub, page, redirect, scratch, serveSite, setUp, tally } from "../support/site.js";

const example = (name) => fileURLToPath(new URL(`../../examples/plugins/${name}`, import.meta.url));

function plugin(source, file = join(scratch(), "plugin.mjs")) {
  writeFileSync(file, `import { appendFileSync } from "node:fs";\nexport default ${source}`);
  return file;
}

test("hooks supply, veto, request, parse, link, edit and drop, in the order of the plug-ins", async (t) => {
  const elsewhere = await serveSite(t, { "/robots.txt": { body: "" } });
  const { site, crawl, indexed, freshdex, explain } = await setUp(t, {
    ...hub(4),
    "/robots.txt": redirect(`${elsewhere.url}robots.txt`),
    "/seed": page("Seed", "seed", ["/data.csv"]),
    "/data.csv": { type: "text/csv", body: "name,colour\nkiwi,green" },
    "/added": page("Added", "added"),
  });
  const first = plugin(`{
    startUrls: () => ["/seed"],
    allowUrl: async (url) => !url.endsWith("/p0") || "it is old",
    request({ headers }) { headers["X-Token"] = "secret"; },
    parsers: { "text/csv": (bytes) => ({ title: "Table", text: new TextDecoder().decode(bytes) }) },
    links: (links) => [...links.filter(({ url }) => !url.endsWith("/p1")), "/added"],
    page(page) { if (page.url.endsWith("/p2")) return null; page.title += " one"; },
  }`);
  const second = plugin(`({ options }) => ({ page: (page) => ({ ...page, title: page.title + options.suffix }) })`);
  await crawl({ plugins: [first, { path: second, options: { suffix: " two" } }] });

  assert.deepEqual(await indexed(), ["/", "/added", "/data.csv", "/p3", "/seed"]);
  assert.equal((await freshdex.search("kiwi")).hits[0].title, "Table one two");
  assert.ok(site.log.every(({ path, headers }) => headers["x-token"] === "secret" && !/p[01]/.test(path)));
  assert.deepEqual(
    elsewhere.log.map(({ headers }) => headers["x-token"]),
    [undefined],
  );
  assert.match((await explain("/p0")).reason, /plugin\.mjs leaves it out: it is old/);
  assert.match((await explain("/p2")).reason, /drops it/);
  assert.equal((await freshdex.sites())[0].private, true);
  assert.deepEqual(tally(await crawl()), { outcome: "complete", unchanged: 5 });
});

for (const mode of ["full", "minimal", "none"]) {
  test(`a changed plug-in takes effect in mode ${mode} without a download, and can be taken back`, async (t) => {
    const { site, crawl, find, indexed } = await setUp(t, hub(20));
    const file = plugin(`{ page(page) { page.text += "\\nalpha"; } }`);
    await crawl({ plugins: [file] });
    plugin(`{ page(page) { page.text += "\\nomega"; return /p1\\d|p[0-5]/.test(page.url) ? null : page; } }`, file);
    assert.deepEqual(tally(await crawl({ mode })), { outcome: "complete", updated: 5, removed: 16 });
    assert.ok(site.log.every(({ status, headers }) => status !== 200 || headers.range));
    assert.deepEqual([(await find("omega")).length, await find("alpha")], [5, []]);
    await crawl({ mode, plugins: [] });
    assert.equal((await indexed()).length, 21);
  });
}

test("one instance hears of a run's pages, errors and end, but not of a dry run", async (t) => {
  const { site, crawl } = await setUp(t, hub(2));
  const log = join(scratch(), "log");
  const plugins = [
    plugin(`() => { const heard = []; return {
      indexed: ({ url, change }) => void heard.push(change + " " + url.slice(-3)),
      removed: ({ url }) => void heard.push("removed " + url.slice(-3)),
      error: ({ url }) => void heard.push("error " + url.slice(-3)),
      finished: ({ outcome }) => appendFileSync(${JSON.stringify(log)}, heard.sort() + " " + outcome + "\\n"),
    }; }`),
  ];
  await crawl({ plugins, include: ["/p*"] });
  Object.assign(site.routes, { "/p0": 410, "/p1": 400 });
  await crawl({ dryRun: true });
  await crawl();
  assert.equal(readFileSync(log, "utf8"), "added /p0,added /p1 complete\nerror /p1,removed /p0 complete\n");
});

const MISBEHAVIOURS = {
  throws: ['throw new Error("boom")', /plugin\.mjs, in \w+, failed: boom/],
  hangs: ["return new Promise(() => {})", /did not answer within 0.3 s/],
  loops: ["for (;;);", /did not answer within 0.3 s/],
  exits: ["process.exit(1)", /ended its thread/],
};
for (const [name, [code, message]] of Object.entries(MISBEHAVIOURS)) {
  test(`a plug-in that ${name} is reported and costs no page`, async (t) => {
    const { crawl, indexed, freshdex, clock } = await setUp(t, hub(2));
    await crawl();
    for (const hook of ["page", "links", "allowUrl", "request", "startUrls", "finished"]) {
      clock.aheadMs += 1_000_000;
      const report = await crawl({ plugins: [plugin(`{ ${hook}() { ${code} } }`)], pluginTimeoutSeconds: 0.3 });
      assert.deepEqual([report.removed, report.held, (await indexed()).length], [0, 0, 3], hook);
      const logged = (await freshdex.status())[0].errors.filter(
        ({ at }) => Date.parse(at) > Date.now() + clock.aheadMs - 500_000,
      );
      assert.match(logged.map((error) => error.message).join(), message, hook);
    }
  });
}

test("a results hook adjusts hits, and one that fails leaves them as they were", async (t) => {
  const { crawl, freshdex } = await setUp(t, hub(2));
  const source = `{ results(result) {
    if (result.query === "word1x") throw new Error("boom");
    result.hits.unshift({ url: "https://example.com/offer", title: "Offer" });
  } }`;
  await crawl({ plugins: [plugin(source)] });
  const titles = async (query) => (await freshdex.search(query)).hits.map(({ title }) => title);
  assert.deepEqual([await titles("word0x"), await titles("word1x")], [["Offer", "Page 0"], ["Page 1"]]);
});

test("the categories example, from the command line", async (t) => {
  const site = await serveSite(t, {
    "/": page("Home", "home", ["/guides/a", "/draft"]),
    "/guides/a": page("A", "a"),
    "/draft": page("Draft: B", "b"),
  });
  const folder = scratch();
  const plugins = [
    { path: example("categories.js"), options: { folders: { "/guides/": { category: "Guide", boost: 2 } } } },
  ];
  assert.equal(
    (await cli(folder, ["crawl", site.url, "--set", `plugins=${JSON.stringify(plugins)}`, "--json"])).json().added,
    2,
  );
  assert.deepEqual(JSON.parse((await cli(folder, ["export"])).stdout.split("\n")[1]).fields, { category: ["Guide"] });
});

test("the database example is a whole site, asked only for what changed, with sweep and guard", async (t) => {
  const folder = scratch();
  const db = connect(join(folder, "shop.db"));
  t.after(() => db.close());
  db.exec(`CREATE TABLE products (id INTEGER PRIMARY KEY, name, description, category, updated_at);
    WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 30)
    INSERT INTO products SELECT i, 'Product ' || i, 'Plain.', 'Tools', 1 FROM n`);
  const options = { file: join(folder, "shop.db"), url: "http://127.0.0.1:9/products/" };
  const config = join(folder, "freshdex.yaml");
  writeFileSync(
    config,
    JSON.stringify({ sites: [{ name: "shop", plugins: [{ path: example("sqlite-source.js"), options }] }] }),
  );
  const { freshdex } = await setUp(t, {}, { config });

  const first = await freshdex.crawl();
  assert.deepEqual([tally(first), first.requests], [{ outcome: "complete", added: 30 }, 0]);
  db.exec(
    `UPDATE products SET description = 'Shiny.', updated_at = id WHERE id <= 2; DELETE FROM products WHERE id = 3`,
  );
  assert.deepEqual(tally(await freshdex.crawl()), { outcome: "complete", updated: 1, unchanged: 28, removed: 1 });
  assert.deepEqual(tally(await freshdex.crawl("shop", { mode: "none" })), { outcome: "complete", unchanged: 29 });
  db.exec("DELETE FROM products");
  assert.deepEqual(tally(await freshdex.crawl()), { outcome: "complete", held: 29 });
  db.exec("DROP TABLE products");
  assert.equal((await freshdex.crawl()).outcome, "failed");
  assert.equal((await collect(freshdex.export())).length, 29);
});
