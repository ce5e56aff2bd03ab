import assert from "node:assert/strict";
import { test } from "node:test";
import { collect, paths, setUp, tally } from "../support/site.js";

/** Markup that gives no hint of which parts are the site's. */
function soup(count, news, own = (path) => `<p>Own words of ${path.slice(1)}x.</p>`) {
  const render = (path) => `<title>Title ${path.slice(1)} | Acme Tools</title>
    <div>Free delivery</div><h1>Heading ${path}</h1>${own(path)}<div>${news}</div><p>More of ${path}.</p>
    <h3>Parameters</h3><p>Last of ${path}.</p><div>Acme since 1901</div>
    <nav>${
      path === "/"
        ? paths(count)
            .map((href) => `<a href="${href}">go</a>`)
            .join("")
        : ""
    }</nav>`;
  return Object.fromEntries(["/", ...paths(count)].map((path) => [path, render(path)]));
}
const NEWS = "Latest news: our spring catalogue has just come from the printer.";

for (const count of [5, 150]) {
  test(`what ${count} pages repeat stays out of the index, and a changed news box reindexes nothing`, async (t) => {
    const { site, crawl, freshdex, version } = await setUp(t, soup(count, NEWS));
    await crawl();
    for (const { url, title, text } of (await collect(freshdex.export())).slice(1)) {
      const name = url.split("/").at(-1);
      assert.deepEqual(
        [title, text],
        [`Title ${name}`, `Heading /${name}\nOwn words of ${name}x.\nMore of /${name}.\nParameters\nLast of /${name}.`],
      );
    }
    const before = await version();
    site.routes = soup(count, `Sale now on!</div><div>${NEWS.replace("spring", "autumn")}`);
    assert.deepEqual(tally(await crawl()), { outcome: "complete", unchanged: count + 1 });
    assert.equal(await version(), before);
    assert.equal((await crawl({ mode: "none", extract: { keepRepeated: true } })).updated, count + 1);
    assert.equal((await freshdex.search("autumn")).total, count + 1);
  });
}

test("a site that grows ends up as a first crawl of it would", async (t) => {
  const grown = await setUp(t, soup(1, NEWS));
  await grown.crawl();
  grown.site.routes = soup(8, NEWS);
  await grown.crawl();
  const fresh = await setUp(t, grown.site);
  await fresh.crawl();
  assert.deepEqual(await collect(grown.freshdex.export()), await collect(fresh.freshdex.export()));
});

test("pages that keep their frame and lose their text are held", async (t) => {
  const framed = (text) => ({
    "/": `<title>Home</title><p>${NEWS}</p>${text("/")}<nav>${paths(20)
      .map((href) => `<a href="${href}">go</a>`)
      .join("")}</nav>`,
    ...Object.fromEntries(paths(20).map((path) => [path, `<title>${path}</title><p>${NEWS}</p>${text(path)}`])),
  });
  const { site, crawl, find } = await setUp(
    t,
    framed((path) => `<p>Own ${path.slice(1)}x.</p>`),
  );
  await crawl();
  site.routes = framed(() => "");
  assert.deepEqual([(await crawl()).held, await find("p3x")], [21, ["/p3"]]);
});

test("text that only some pages share stays, and so does a footer's sentence on the page that is about it", async (t) => {
  const address = "<p>Visit us at the old mill by the river, any weekday.</p>";
  const body = (index) =>
    `<title>T${index}</title><h1>H${index}</h1>${index === 0 ? address : ""}<p>Own ${index}.</p>${index > 6 ? "<p>Recalled: this product contains undeclared peanuts.</p>" : ""}${address}`;
  const routes = Object.fromEntries(paths(12).map((path, index) => [path, body(index)]));
  const { crawl, find } = await setUp(t, {
    ...routes,
    "/": `<nav>${paths(12)
      .map((href) => `<a href="${href}">go</a>`)
      .join("")}</nav>`,
  });
  await crawl();
  assert.deepEqual([await find("mill"), (await find("peanuts")).length], [["/p0"], 5]);
});
