import assert from "node:assert/strict";
import { test } from "node:test";
import { DAY_MS, hub, page, paths, setUp } from "../support/site.js";

/** 300 pages, whose sitemap gives each the lastmod that `stamp` makes of its true one. */
async function mapped(t, stamp) {
  const kit = await setUp(t, hub(300));
  const { site, clock } = kit;
  const edited = new Map();
  site.routes["/sitemap.xml"] = () => {
    const entry = (path) =>
      `<url><loc>${site.origin}${path}</loc><lastmod>${new Date(stamp(edited.get(path) ?? 1e12, clock)).toISOString()}</lastmod></url>`;
    return {
      type: "application/xml",
      body: `<urlset>${Object.keys(site.routes)
        .filter((path) => path.startsWith("/p"))
        .map(entry)
        .join("")}</urlset>`,
    };
  };
  await kit.crawl();
  const edit = (list) => {
    for (const path of list) {
      site.routes[path] = page(path, `Edited ${path} at ${clock.aheadMs}.`);
      edited.set(path, Date.now() + clock.aheadMs);
    }
  };
  return { ...kit, edit, lastmod: async () => (await kit.freshdex.status())[0].lastmod };
}

test("a truthful sitemap leads an adaptive run to every edit, addition and deletion, and to little else", async (t) => {
  const { site, crawl, edit, lastmod } = await mapped(t, (ms) => ms);
  edit(["/p7", "/p70", "/p170", "/p270", "/pnew"]);
  delete site.routes["/p9"];
  const report = await crawl({ mode: "adaptive" });
  assert.deepEqual([report.added, report.updated, report.removed, await lastmod()], [1, 4, 1, "true"]);
  assert.ok(report.requests <= 12, `${report.requests} requests`);
});

test("a lastmod that is always now is found out in one batch, and one that never moves by a full run", async (t) => {
  let tick = 0;
  const noisy = await mapped(t, () => 1.5e12 + ++tick * 1000);
  assert.ok((await noisy.crawl({ mode: "adaptive" })).requests < 25);
  assert.equal(await noisy.lastmod(), "always moves");
  assert.ok((await noisy.crawl({ mode: "adaptive" })).requests < 5);

  const frozen = await mapped(t, () => 1e12);
  frozen.edit(paths(5));
  assert.deepEqual([(await frozen.crawl()).updated, await frozen.lastmod()], [5, "never moves"]);
});

test("within its budget, it learns which pages change and where new links appear", async (t) => {
  const { site, crawl, clock } = await setUp(t, hub(200));
  await crawl({ adaptive: { requestsPerDay: 48 } });
  const edit = (step) => {
    site.routes["/p50"] = page("Busy", `Edit ${step}.`);
    site.routes["/p150"] = page("News", "News.", paths(step, "/story-"));
    site.routes[`/story-${step - 1}`] = page(`Story ${step}`, "A story.");
  };
  for (let day = 1; day <= 8; day++) {
    edit(day);
    clock.aheadMs = day * DAY_MS;
    await crawl();
  }
  let requests = 0;
  for (let step = 9; step <= 12; step++) {
    edit(step);
    clock.aheadMs += DAY_MS / 2;
    const report = await crawl({ mode: "adaptive" });
    assert.deepEqual([report.added, report.updated], [1, 1]);
    requests += report.requests;
  }
  assert.ok(requests <= 48 * 3, `${requests} requests`);
});
