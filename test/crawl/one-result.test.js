import assert from "node:assert/strict";
import { test } from "node:test";
import { hub, page, paths, redirect, setUp } from "../support/site.js";

const canonical = (href) => `<link rel="canonical" href="${href}">`;
const homeOf = (routes) => ({ "/": page("Home", "home", Object.keys(routes)), ...routes });

test("canonicals, refreshes, spellings and tracking parameters give one result a page", async (t) => {
  const { site, crawl, indexed, explain } = await setUp(t, {
    ...homeOf({
      "/print": page("Story, to print", "Story text, printed.", [], canonical("/the/story")),
      "/amp": {
        body: page("Story", "Story text, fast."),
        headers: { link: '</x>; rel=preload, </the/story>; rel="canonical"' },
      },
      "/old": page("Moved", "Moved.", [], '<meta http-equiv="refresh" content="0; url=/the/story">'),
      "/a": page("A", "Visitor 1."),
      "/a/": page("A", "Visitor 2."),
      "/a/index.html": page("A", "Visitor 3."),
      "/b?utm_source=x&PHPSESSID=1&view=2": 500,
      "/c": redirect("/c;jsessionid=77", 302),
    }),
    "/the/story": page("Story", "Story text.", [], canonical("/the/story")),
    "/b": page("B", "b"),
    "/c;jsessionid=77": page("C", "c"),
  });
  await crawl({ ignoreParameters: ["view"] });
  assert.deepEqual(await indexed(), ["/", "/a", "/b", "/c", "/the/story"]);
  assert.match((await explain("/print")).reason, /duplicate of .*story, which it names as its canonical/);
  site.routes["/the/story"] = 410;
  await crawl();
  assert.deepEqual(await indexed(), ["/", "/a", "/amp", "/b", "/c", "/print"]);
});

test("a wrong canonical loses no page", async (t) => {
  const routes = homeOf({
    "/loop-a": page("Loop", "a", [], canonical("/loop-b")),
    "/loop-b": page("Loop", "b", [], canonical("/loop-a")),
    "/dead": page("Dead", "dead", [], canonical("/nowhere")),
    "/abroad": page("Abroad", "abroad", [], canonical("https://example.com/")),
    "/list": page("List", "one"),
    "/list?page=2": page("List", "two", [], canonical("/list")),
    "/docs": page("Docs", "docs"),
    ...Object.fromEntries(paths(3, "/home-").map((path) => [path, page("Home", path, [], canonical("/"))])),
    ...Object.fromEntries(paths(3, "/docs-").map((path) => [path, page(path, path, [], canonical("/docs"))])),
  });
  const { crawl, indexed } = await setUp(t, routes);
  await crawl();
  assert.deepEqual(await indexed(), Object.keys(routes).sort());
});

const NOT_FOUND_PAGES = {
  "that repeats the URL": ({ url }) => page("Our shop", `We could not find ${url} anywhere.`),
  "in words that are not known": () => page("Hups", "Täällä ei ole mitään."),
  "behind a redirect": ({ url }) =>
    url === "/oops" ? page("Our shop", "That does not exist.") : redirect("/oops", 302),
};
for (const [name, notFound] of Object.entries(NOT_FOUND_PAGES)) {
  test(`a "not found" page ${name} is no result, and a page that turns into it is removed`, async (t) => {
    const { site, crawl, indexed } = await setUp(t, {
      ...hub(2),
      "/": page("Home", "home", ["/p0", "/p1", "/dead", "/help"]),
      "/help": page("Fixing 404 errors", "What to do when a page is not found."),
    });
    site.everything = (request) => site.routes[request.url] ?? notFound(request);
    await crawl();
    assert.deepEqual(await indexed(), ["/", "/help", "/p0", "/p1"]);
    delete site.routes["/p0"];
    assert.equal((await crawl()).removed, 1);
    assert.deepEqual(await indexed(), ["/", "/help", "/p1"]);
  });
}

test("a site that answers any URL with its home page, or with a page of its own, keeps its pages", async (t) => {
  for (const anything of [() => hub(3)["/"], ({ url }) => page(url, `Page ${url}`)]) {
    const { site, crawl, indexed } = await setUp(t, { "/": hub(3)["/"], "/p0": hub(3)["/p0"] });
    site.everything = (request) => site.routes[request.url] ?? anything(request);
    await crawl();
    assert.deepEqual(await indexed(), anything.length ? ["/", "/p0", "/p1", "/p2"] : ["/", "/p0"]);
  }
});

test("followOnly paths give their links, and ignoreRobots overrides the site's own rules", async (t) => {
  const { crawl, indexed } = await setUp(t, {
    "/robots.txt": { type: "text/plain", body: "User-agent: *\nDisallow: /b" },
    "/": page("Home", "home", ["/list"]),
    "/list": page("List", "list", ["/a", "/b"]),
    "/a": page("A", "a", ["/c"], '<meta name="robots" content="none">'),
    "/b": page("B", "b"),
    "/c": page("C", "c"),
  });
  await crawl({ followOnly: ["/list"], ignoreRobots: ["noindex"] });
  assert.deepEqual(await indexed(), ["/", "/a"]);
  await crawl({ ignoreRobots: true });
  assert.deepEqual(await indexed(), ["/", "/a", "/b", "/c"]);
  await crawl({ mode: "none", followOnly: [] });
  assert.deepEqual(await indexed(), ["/", "/a", "/b", "/c", "/list"]);
});

test("a site of empty shells gets a message that names the setting", async (t) => {
  const { crawl } = await setUp(t, { "/": '<title>App</title><div id="root"></div><script src="/app.js"></script>' });
  assert.match((await crawl()).message, /render: true/);
});

test("short pages about not finding things stay, also where a part of the URL is ignored", async (t) => {
  const routes = homeOf({
    "/faq?v=2": page("FAQ", "If you cannot find the printer, restart it."),
    "/questions/12/disk": page("Disk", "My disk is not found."),
    "/printer": page("Printer not found", "Check the cable."),
    "/product?id=1": page("Shop", "A kettle."),
    "/product?id=2": null,
  });
  const { site, crawl, indexed } = await setUp(t, routes);
  site.everything = ({ url }) => {
    const known = routes[url] ?? routes[url.replace(/^\/faq.*/, "/faq?v=2").replace(/(?<=\/12\/).*/, "disk")];
    return (
      known ?? (url.startsWith("/product") ? page("Shop", `We could not find that. Request ${Math.random()}`) : 404)
    );
  };
  await crawl();
  assert.deepEqual(await indexed(), ["/", "/faq?v=2", "/printer", "/product?id=1", "/questions/12/disk"]);
});

test("different pages that name one canonical stay, while versions of one page do not", async (t) => {
  const versions = paths(3, "/shirt?colour=").map((path) => [
    path,
    page("Shirt", `A fine cotton shirt.</p><p>${path.at(-1)}`, [], canonical("/shirt")),
  ]);
  const products = paths(3, "/product?id=").map((path) => [
    path,
    page("Shop", `About ${path}.`, [], canonical("/product")),
  ]);
  const chapters = ["/guide/a", "/guide/b"].map((path) => [
    path,
    page(path, `About ${path}.`, [], canonical("/guide/")),
  ]);
  const targets = {
    "/shirt": page("Shirt", "A fine cotton shirt."),
    "/product": page("Shop", "Choose."),
    "/guide/": page("Guide", "Read on."),
  };
  const { crawl, indexed } = await setUp(
    t,
    homeOf({ ...targets, ...Object.fromEntries([...versions, ...products, ...chapters]) }),
  );
  await crawl();
  assert.deepEqual(
    await indexed(),
    ["/", ...Object.keys(targets), ...[...products, ...chapters].map(([path]) => path)].sort(),
  );
});
