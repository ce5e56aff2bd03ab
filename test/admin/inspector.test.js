import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { EMBEDDED, hub, page, paths } from "../support/site.js";
import { serveAdmin, stall } from "./served.js";

const article = (lines, title = "Guide") => page(title, lines.join("</p><p>"));
const LINES = paths(900, "This is the line with the number ");

test("the inspector gives a page's text, links and the lines of its last edit", async (t) => {
  const { docs, site, inspect } = await serveAdmin(t, { ...hub(1), "/p0": article(LINES) });
  const first = await inspect("/p0");
  assert.deepEqual([first.state, first.edit, first.linkedFrom[0].url], ["indexed", null, site.url]);
  assert.deepEqual([first.page.text, first.page.truncated], [["Guide", ...LINES].join("\n"), false]);

  site.routes["/p0"] = article([...LINES.with(300, "A new middle."), "A new end."]);
  assert.equal((await docs("/refetch", { body: { url: "/p0" } })).json.updated, 1);
  const { edit, history } = await inspect("/p0");
  assert.deepEqual([edit.removed, edit.added, edit.omitted], [[LINES[300]], ["A new middle.", "A new end."], 0]);
  assert.deepEqual(
    history.map(({ change }) => change),
    ["updated", "added"],
  );
  assert.match((await inspect("/unheard-of")).reason, /no crawled page links to it/);
});

test("the note of a large edit is small, and shows where a long line differs", async (t) => {
  const long = (word) => `${"Filler words. ".repeat(100)}${word}${" More filler.".repeat(100)}`;
  const { site, crawl, inspect } = await serveAdmin(t, { ...hub(1), "/p0": article([long("before"), ...LINES]) });
  site.routes["/p0"] = article([long("after"), ...LINES, ...paths(3000, "Another line of the text, ")]);
  await crawl();
  const { edit, page } = await inspect("/p0");
  assert.match(edit.removed[0], /^….*before.*…$/);
  assert.match(edit.added[0], /^….*after.*…$/);
  assert.deepEqual([edit.added.length, edit.omitted, page.truncated], [6, 2995, true]);
  assert.ok(JSON.stringify(edit).length < 1_000);
});

test("the note of an edit is erased with its page", async (t) => {
  const { site, crawl, inspect, data, freshdex } = await serveAdmin(t, { ...hub(1), "/p0": article(LINES) }, EMBEDDED);
  site.routes["/p0"] = article([...LINES, "Unmistakable Sentence Here"]);
  await crawl();
  assert.deepEqual((await inspect("/p0")).edit.added, ["Unmistakable Sentence Here"]);
  site.routes["/p0"] = 410;
  await crawl();
  site.routes["/p0"] = article(["It is back."]);
  await crawl();
  assert.equal((await inspect("/p0")).edit, null);
  await freshdex.close();
  for (const file of readdirSync(data, { withFileTypes: true }).filter((entry) => entry.isFile())) {
    assert.ok(!readFileSync(join(data, file.name)).includes("Unmistakable Sentence"), file.name);
  }
});

test("an excluded page leaves search at once in the middle of a run, which then finishes without it", async (t) => {
  const { docs, site, idle, find, indexed, inspect } = await serveAdmin(t, hub(3));
  site.routes["/p0"] = page("Page 0", "About word0x only, edited.");
  site.routes["/p2"] = page("Page 2", "About word2x only, edited.");
  const gate = stall(site, "/p0");
  await docs("/runs", { body: {} });
  await gate.reached;
  assert.equal((await docs("/exclude", { body: { url: "/p0" } })).json.removed, 1);
  assert.deepEqual(await find("word0x"), []);
  gate.release();
  await idle();
  const { lastRun } = (await docs("")).json;
  assert.deepEqual([lastRun.mode, lastRun.outcome, await find("edited")], ["full", "complete", ["/p2"]]);
  assert.deepEqual(await indexed(), ["/", "/p1", "/p2"]);
  assert.match((await inspect("/p0")).reason, /exclude pattern \/p0/);
  assert.equal((await docs("/refetch", { body: { url: "/p0" } })).status, 400);
});

test("excluding costs no request, comes to what a first crawl would, and is undone in the settings", async (t) => {
  const same = page("Twin", "The same words.");
  const routes = {
    "/": page("Home", "Hello.", ["/a", "/t", "/twin"]),
    "/a": page("A", "Leads on.", ["/b"]),
    "/b": page("B", "Behind."),
    "/t": same,
    "/twin": same,
  };
  const { docs, site, crawl, indexed } = await serveAdmin(t, routes);
  site.log.length = 0;
  const exclude = async (url) => (await docs("/exclude", { body: { url } })).json;
  await exclude("/a");
  await exclude("/");
  assert.match((await exclude("/t")).message, /duplicate .*\/twin is now searchable/);
  assert.match((await exclude("/*")).error, /other pages could go too/);
  assert.match((await exclude("http://localhost:1/b")).error, /not on this site/);
  assert.deepEqual([await indexed(), site.log], [["/b", "/twin"], []]);
  for (const mode of ["none", "full"]) {
    assert.equal((await crawl({ mode })).outcome, "complete");
    assert.deepEqual(await indexed(), ["/twin"]);
  }
  await docs("/settings", { method: "PATCH", body: { exclude: null } });
  await crawl();
  assert.deepEqual(await indexed(), ["/", "/a", "/b", "/t"]);
});
