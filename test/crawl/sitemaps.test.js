import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { DAY_MS, hub, page, paths, setUp, tally } from "../support/site.js";

const xml = (body) => ({ type: "application/xml", body });
const urlset = (site, listed) =>
  xml(`<urlset>${listed.map((path) => `<url><loc>${site.origin}${path}</loc></url>`).join("")}</urlset>`);
const feed = (site, listed) =>
  xml(
    `<rss><channel>${listed.map((path) => `<item><link>${site.origin}${path}</link></item>`).join("")}</channel></rss>`,
  );
const unlinked = (count) => ({ ...hub(count), "/": page("Home", "home") });

test("sitemaps are found through robots.txt, /sitemap.xml and the settings, and asked conditionally", async (t) => {
  const { site, crawl, indexed, explain } = await setUp(t, unlinked(4));
  Object.assign(site.routes, {
    "/robots.txt": { type: "text/plain", body: `Sitemap: ${site.url}index.xml` },
    "/index.xml": xml(`<sitemapindex><sitemap><loc>${site.url}part.xml.gz</loc></sitemap></sitemapindex>`),
    "/part.xml.gz": { type: "application/gzip", body: gzipSync(urlset(site, ["/p0"]).body) },
    "/sitemap.xml": urlset(site, ["/p1", "/p3"]),
    "/list.txt": { type: "text/plain", body: `${site.url}p2\n` },
  });
  await crawl({ sitemaps: [`${site.url}list.txt`], exclude: ["/p3"] });
  assert.deepEqual(await indexed(), ["/", "/p0", "/p1", "/p2"]);
  assert.equal((await explain("/p0")).linkedFrom[0].url, `${site.url}part.xml.gz`);
  assert.deepEqual(tally(await crawl()), { outcome: "complete", unchanged: 4 });
  assert.equal(site.requested(304).length, 8);
  assert.deepEqual(tally(await crawl({ mode: "minimal", exclude: [] })), {
    outcome: "complete",
    added: 1,
    unchanged: 4,
  });
  assert.ok(!site.requested().includes("/p0"));
  site.routes["/sitemap.xml"] = urlset(site, ["/p1"]);
  assert.equal((await crawl()).removed, 1);
});

test("a failing sitemap removes nothing, and a suddenly empty one meets the guard", async (t) => {
  const { site, crawl, indexed, clock } = await setUp(t, unlinked(20));
  const whole = urlset(site, paths(20));
  site.routes["/sitemap.xml"] = whole;
  await crawl();
  for (const route of [500, 404, xml(whole.body.slice(0, 200)), page("Oops", "An error.")]) {
    site.routes["/sitemap.xml"] = route;
    assert.deepEqual(tally(await crawl()), { outcome: "complete", unchanged: 21, errors: 1 });
  }
  site.routes["/sitemap.xml"] = urlset(site, []);
  assert.deepEqual([(await crawl()).held, (await indexed()).length], [20, 21]);
  site.routes["/sitemap.xml"] = whole;
  assert.deepEqual(tally(await crawl()), { outcome: "complete", unchanged: 21 });
  site.routes["/sitemap.xml"] = 404;
  await crawl();
  clock.aheadMs = DAY_MS;
  assert.equal((await crawl()).held, 20, "a sitemap missing for a day has been taken down");
});

test("a page that ages out of a feed stays until it is gone", async (t) => {
  const { site, crawl, indexed } = await setUp(t, unlinked(3));
  site.routes["/feed"] = feed(site, ["/p0", "/p1"]);
  await crawl({ sitemaps: [`${site.url}feed`] });
  site.routes["/feed"] = feed(site, ["/p2"]);
  site.routes["/p0"] = 404;
  await crawl();
  assert.deepEqual(await indexed(), ["/", "/p1", "/p2"]);
});
