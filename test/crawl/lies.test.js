import assert from "node:assert/strict";
import { test } from "node:test";
import { isSampled } from "../../dist/freshness/request.js";
import { FOLDERS, faultySite } from "../support/faulty-site.js";
import { DAY_MS, hub, page, paths, setUp } from "../support/site.js";

const notModifiedIn = (site, folder) => site.requested(304).filter((path) => path.startsWith(`/${folder}/`)).length;

test("the next full run finds every edit but those behind frozen validators, which the sample finds", async (t) => {
  const { site, crawl, find, clock, freshdex, explain } = await setUp(t, await faultySite(t));
  await crawl();
  for (const folder of FOLDERS) {
    site.edit(`/${folder}/p3`, "Now edited.");
    site.add(`/${folder}/extra`, "Newly added.");
  }
  const inAllBut = (left, name) =>
    FOLDERS.filter((folder) => folder !== left)
      .map((folder) => `/${folder}/${name}`)
      .sort();
  await crawl();
  assert.deepEqual(
    [await find("edited"), await find("newly")],
    [inAllBut("frozen", "p3"), inAllBut("frozen", "extra")],
  );

  await crawl();
  for (const folder of ["static", "checking", "equality", "balanced"])
    assert.equal(notModifiedIn(site, folder), 10, folder);
  assert.match((await explain("/always-304/p1")).reason, /answers 304 to any conditional request/);

  // Whichever page's turn comes first, its lie exposes the others in the same run.
  let found = [];
  for (let day = 5; day <= 100 && !found.includes("/frozen/p3"); day += 5) {
    clock.aheadMs = day * DAY_MS;
    await crawl();
    found = await find("edited");
  }
  assert.deepEqual([found, await find("newly")], [inAllBut(null, "p3"), inAllBut(null, "extra")]);
  const groups = (await freshdex.status())[0].distrusted.map(({ group }) => group.replace(site.origin, ""));
  assert.deepEqual(groups.sort(), ["/always-304/*", "/balanced/*", "/frozen/*"]);
});

test("a group is believed again once it has proved itself", async (t) => {
  for (const lie of ["always-304", "frozen"]) {
    const { site, crawl, clock } = await setUp(t, hub(3));
    const honest = site.routes;
    const lying = ({ url, headers }) => {
      const asked = headers["if-none-match"];
      return {
        status: asked && (lie === "always-304" || asked === '"x"') ? 304 : 200,
        headers: { etag: '"x"' },
        body: honest[url],
      };
    };
    site.everything = lying;
    await crawl();
    honest["/p0"] = page("Page 0", "Edited.");
    clock.aheadMs = lie === "frozen" ? 100 * DAY_MS : 0;
    assert.equal((await crawl()).updated, 1);
    honest["/p1"] = page("Page 1", "Edited.");
    assert.equal((await crawl()).updated, 1, "it is still distrusted");
    site.everything = undefined;
    honest["/p2"] = page("Page 2", "Edited.");
    assert.equal((await crawl()).updated, 1);
    assert.equal((await crawl()).notModified, 4, lie);
  }
});

test("a page deleted behind a server that always says 304 is removed", async (t) => {
  const { site, crawl } = await setUp(t, hub(3));
  site.everything = ({ url, headers }) => (headers["if-none-match"] ? 304 : (site.routes[url] ?? 404));
  await crawl();
  delete site.routes["/p1"];
  assert.equal((await crawl()).removed, 1);
});

test("on an honest site, a day's checks download under 2% of the pages", async (t) => {
  const all = paths(20, "/section-").flatMap((folder, index) =>
    paths(50, `${folder.replace(/\d+/, "abcdefghijklmnopqrst"[index])}/`),
  );
  const { site, crawl, clock } = await setUp(t, {
    "/": page("Home", "home", all),
    ...Object.fromEntries(all.map((path) => [path, page(path, path)])),
  });
  await crawl();
  clock.aheadMs = DAY_MS;
  await crawl();
  assert.ok(site.requested(200).length > 9 && site.requested(200).length < 20, String(site.requested(200).length));
});

test("the sample takes about 1% a day, and every page within 100 days", () => {
  const pages = Array.from({ length: 2_000 }, (_, index) => ({ id: index + 1, verifiedAt: 1.8e12 }));
  for (let day = 1; day <= 100; day++) {
    const now = 1.8e12 + day * DAY_MS;
    const due = pages.filter((record) => isSampled(record, now));
    assert.ok(Math.abs(due.length - 20) <= 3, `${due.length} on day ${day}`);
    for (const record of due) record.verifiedAt = now;
  }
  assert.ok(pages.every(({ verifiedAt }) => verifiedAt > 1.8e12));
});
