import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import { page, paths, setUp, tally } from "../support/site.js";

const monthAfter = (year, month, step) => new Date(Date.UTC(year, month - 1 + step)).toISOString().slice(0, 7);
const FILTERS = ["colour", "size", "brand", "fit", "cut"].flatMap((name) =>
  ["a", "b", "c", "d"].map((value) => `${name}=${value}`),
);

const TRAPS = {
  "endless calendar": [
    "/calendar/2024-05",
    ({ pathname }) => {
      const [year, month, day] = pathname.match(/\d+/g).map(Number);
      const name = new Date(Date.UTC(year, month - 1, day ?? 1)).toDateString();
      const months = [-12, -1, 0, 1, 12].map((step) => monthAfter(year, month, step));
      const days = ["01", "02", "03"].map((other) => `${monthAfter(year, month, 0)}-${other}`);
      return page(name, day ? "No events on this day." : "No events.", [...months, ...days]);
    },
  ],
  "endless series": [
    "/list?page=1",
    ({ search }) => page(`Page ${search.slice(6)}`, "Nothing here.", [`?page=${Number(search.slice(6)) + 1}`]),
  ],
  "endless copies": [
    "/copy?token=a",
    () => page("Copy", "Same.", [`?token=${randomUUID()}`, `?token=${randomUUID()}`]),
  ],
  "repeating path": ["/deep/", ({ pathname }) => page(pathname, "Deeper.", ["more/and/"])],
  "facet combinations": [
    "/shop",
    ({ search, searchParams }) => {
      const more = FILTERS.filter((filter) => !searchParams.has(filter.split("=")[0]));
      return page("Shop", `Showing ${search}`, [
        "/item",
        ...more.map((filter) => `${search || "?"}${search && "&"}${filter}`),
      ]);
    },
  ],
};

for (const [kind, [entry, render]] of Object.entries(TRAPS)) {
  test(`a first crawl of a trap (${kind}) ends, stays the same, and names the rule that ends it`, async (t) => {
    const { site, crawl } = await setUp(t, { "/": page("Home", "home", [entry]), "/item": page("Item", "item") });
    site.everything = ({ url }) =>
      site.routes[url] ?? (url.startsWith(entry.slice(0, 5)) ? render(new URL(url, site.origin)) : 404);
    const first = await crawl();
    assert.deepEqual([first.outcome, first.traps[0].kind], ["complete", kind]);
    assert.ok(first.requests < 400, `${first.requests} requests`);
    assert.ok(first.message.includes(first.traps[0].exclude));
    const second = await crawl();
    assert.ok(second.removed + second.held === 0 && second.added < 20, JSON.stringify(tally(second)));
    assert.equal((await crawl({ exclude: first.traps.map(({ exclude }) => exclude) })).traps, undefined);
  });
}

test("a long listing, a chain of numbered pages and years of archives are no traps", async (t) => {
  const { site, crawl } = await setUp(t, {
    "/": page("Home", "home", ["/list?page=1", "/chapter/1", "/archive/2024-01"]),
  });
  site.everything = ({ url }) => {
    const [number, month] = url.match(/\d+/g)?.map(Number) ?? [];
    if (url.startsWith("/list"))
      return page(`List ${number}`, "Items.", [
        `/item/${number}`,
        ...paths(number < 300 ? 1 : 0).map(() => `?page=${number + 1}`),
      ]);
    if (url.startsWith("/chapter")) return page(`Chapter ${number}`, "Text.", number < 300 ? [number + 1] : []);
    if (url.startsWith("/archive"))
      return page(url, "Posts.", [
        `/post/${number}${month}x`,
        ...(number > 2019 ? [monthAfter(number, month, -1)] : []),
      ]);
    return /^\/(item|post)/.test(url) ? page(url, "One.") : (site.routes[url] ?? 404);
  };
  const report = await crawl();
  assert.deepEqual([report.added, report.traps], [1 + 600 + 300 + 100, undefined]);
});

test("ids that look like dates, tables of numbers and archives with gaps are no traps", async (t) => {
  const { site, crawl } = await setUp(t, {
    "/": page("Home", "home", ["/item/210001", "/draw?no=1", "/rain/2020-01"]),
  });
  site.everything = ({ url }) => {
    const [number, month] = url.match(/\d+/g)?.map(Number) ?? [];
    if (url.startsWith("/item")) return page("Item", `Made of alloy${number}.`, number < 210020 ? [number + 1] : []);
    if (url.startsWith("/draw"))
      return page("Draw", `${number * 7919} wins.`, number < 150 ? [`?no=${number + 1}`] : []);
    if (url.startsWith("/rain"))
      return page(
        "Rain",
        `${number + month / 100} mm`,
        number < 2026 ? [monthAfter(number, month, number === 2022 ? 24 : 1)] : [],
      );
    return site.routes[url] ?? 404;
  };
  const report = await crawl();
  assert.deepEqual([report.added, report.traps], [1 + 20 + 150 + 50, undefined]);
});

test("filters written as path segments end too", async (t) => {
  const filters = ["red", "blue", "large", "small", "wool", "silk", "new", "sale"];
  const { site, crawl } = await setUp(t, { "/": page("Home", "home", ["/shop/"]) });
  site.everything = ({ url }) =>
    url.startsWith("/shop/")
      ? page(
          "Shop",
          url,
          filters.filter((name) => !url.includes(name)).map((name) => `${name}/`),
        )
      : (site.routes[url] ?? 404);
  const { traps, requests } = await crawl();
  assert.deepEqual([traps[0].exclude, requests < 600], ["/shop/*/*/*", true]);
});
