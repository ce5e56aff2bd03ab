import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { connect } from "../../dist/store/sqlite-file.js";
import { DAY_MS, EMBEDDED, hub, page, paths, redirect, setUp, tally } from "../support/site.js";

const NOINDEX = '<meta name="robots" content="noindex">';
const SIGN_IN = '<title>Sign in</title><form method="post"><input name="user"><input type="password" name="pw"></form>';

describe("a failure keeps the page and what it links to", { concurrency: true }, () => {
  const failures = {
    500: 500,
    429: 429,
    400: 400,
    reset: (request) => void request.socket.destroy(),
    "cut-off body": (_, response) => {
      response.writeHead(200, { "content-type": "text/html", "content-length": 999 });
      response.write("<title>Half</title>", () => response.destroy());
    },
    "nesting past the limit": "<div>".repeat(20_000),
    "redirect loop": redirect("/a"),
    "redirect to a failing page": redirect("/broken"),
  };
  for (const [name, route] of Object.entries(failures)) {
    test(name, async (t) => {
      const { site, crawl, find, indexed, freshdex } = await setUp(t, {
        "/": page("Home", "home", ["/a"]),
        "/a": page("A", "aardvark", ["/b"]),
        "/b": page("B", "badger"),
        "/broken": 500,
      });
      await crawl();
      site.routes["/a"] = route;
      for (const _ of [1, 2]) assert.deepEqual(tally(await crawl()), { outcome: "complete", unchanged: 2, errors: 1 });
      assert.deepEqual([await find("aardvark"), await indexed()], [["/a"], ["/", "/a", "/b"]]);
      assert.ok((await freshdex.status())[0].errors.length > 0);
    });
  }
});

describe("a page that the site withdraws is removed", { concurrency: true }, () => {
  const withdrawals = {
    404: 404,
    410: 410,
    401: 401,
    403: 403,
    noindex: page("Page 0", "About word0x only.", [], NOINDEX),
    "noindex header": { body: page("Page 0", "About word0x only."), headers: { "x-robots-tag": "noindex" } },
    "sign-in page": SIGN_IN,
    redirect: redirect("/p1"),
  };
  for (const [name, route] of Object.entries(withdrawals)) {
    test(name, async (t) => {
      const { site, crawl, indexed } = await setUp(t, hub(2));
      await crawl();
      const original = site.routes["/p0"];
      site.routes["/p0"] = route;
      assert.deepEqual(tally(await crawl()), { outcome: "complete", unchanged: 2, removed: 1 });
      assert.deepEqual(await indexed(), ["/", "/p1"]);
      site.routes["/p0"] = original;
      assert.deepEqual(tally(await crawl()), { outcome: "complete", unchanged: 2, added: 1 });
    });
  }
});

test("removal erases the text from the data folder", async (t) => {
  const { site, crawl, data } = await setUp(t, { ...hub(30), "/p0": page("Quixotic", "Quixotic secret.") }, EMBEDDED);
  await crawl();
  site.routes["/p0"] = 410;
  await crawl();
  for (const file of readdirSync(data).filter((name) => name.startsWith("freshdex.db"))) {
    assert.doesNotMatch(readFileSync(join(data, file), "latin1"), /uixot/, file);
  }
  const db = connect(join(data, "freshdex.db"));
  t.after(() => db.close());
  assert.equal(db.prepare("SELECT count(*) FROM bodies").pluck().get(), 30);
});

test("a robots.txt rule removes a page without a request for it, and an unreadable robots.txt removes nothing", async (t) => {
  const { site, crawl, indexed } = await setUp(t, hub(2));
  await crawl();
  site.routes["/robots.txt"] = 500;
  const report = await crawl();
  assert.deepEqual([report.outcome, new Set(site.requested())], ["failed", new Set(["/robots.txt"])]);
  assert.match(report.message, /robots\.txt/);
  site.routes["/robots.txt"] = { type: "text/plain", body: "User-agent: *\nDisallow: /p0" };
  assert.equal((await crawl()).removed, 1);
  assert.ok(!site.requested().includes("/p0"));
  assert.deepEqual(await indexed(), ["/", "/p1"]);
});

test("a single 404 costs nothing, and the page's links are followed after the second look", async (t) => {
  const a = page("A", "a", ["/b"]);
  const { site, crawl } = await setUp(t, { "/": page("Home", "home", ["/a"]), "/a": a, "/b": page("B", "b") });
  await crawl();
  let asked = 0;
  site.routes["/a"] = () => (asked++ === 0 ? 404 : a);
  assert.deepEqual(tally(await crawl()), { outcome: "complete", unchanged: 3 });
});

test("when pages failed, an unlinked page that still answers is spared, once", async (t) => {
  const { site, crawl } = await setUp(t, hub(3));
  await crawl();
  site.routes["/"] = page("Home", "Welcome home.", ["/p0"]);
  site.routes["/p0"] = 400;
  site.routes["/p2"] = 404;
  assert.deepEqual(tally(await crawl()), { outcome: "complete", unchanged: 2, removed: 1, errors: 1 });
  assert.deepEqual(tally(await crawl()), { outcome: "complete", unchanged: 1, removed: 1, errors: 1 });
});

describe("the guard", () => {
  const lose = (site, count, route) => {
    for (const path of paths(count)) site.routes[path] = route;
  };

  test("lets ten pages go, or a fifth of the site", async (t) => {
    for (const [pages, lost] of [
      [12, 10],
      [59, 12],
    ]) {
      const { site, crawl } = await setUp(t, hub(pages));
      await crawl();
      lose(site, lost, 410);
      assert.equal((await crawl()).removed, lost);
    }
  });

  test("hides gone pages, keeps them whole, and releases them when they are back", async (t) => {
    const { site, crawl, indexed, explain } = await setUp(t, hub(20));
    await crawl();
    lose(site, 15, 404);
    site.routes["/p19"] = page("Page 19", "Edited.");
    assert.deepEqual(tally(await crawl()), { outcome: "complete", updated: 1, unchanged: 5, held: 15 });
    assert.equal((await indexed()).length, 6);
    assert.equal((await explain("/p0")).state, "held");
    site.routes = { ...hub(20), "/p19": site.routes["/p19"] };
    assert.deepEqual(tally(await crawl()), { outcome: "complete", unchanged: 21 });
    assert.equal((await indexed()).length, 21);
  });

  test("goes on serving unlinked pages until the owner approves", async (t) => {
    const { site, crawl, indexed, freshdex } = await setUp(t, hub(20));
    await crawl();
    site.routes["/"] = page("Home", "Closed.");
    assert.deepEqual(tally(await crawl()), { outcome: "complete", updated: 1, held: 20 });
    assert.equal((await indexed()).length, 21);
    assert.deepEqual(tally(await freshdex.approve()), { outcome: "complete", removed: 20 });
    assert.deepEqual(await indexed(), ["/"]);
  });

  test("removes held pages when a run a day later finds the same", async (t) => {
    const { site, crawl, clock } = await setUp(t, hub(20));
    await crawl();
    lose(site, 15, 410);
    await crawl();
    clock.aheadMs = DAY_MS / 2;
    assert.equal((await crawl()).held, 15);
    clock.aheadMs = DAY_MS;
    assert.deepEqual(tally(await crawl()), { outcome: "complete", unchanged: 6, removed: 15 });
  });

  const standIns = {
    "a maintenance page": page("Back soon", "We are down for maintenance."),
    "an empty page": { body: "" },
    "a type that is not indexed": { type: "application/json", body: "{}" },
    "a redirect to one page": ({ url }) => (url === "/sorry" ? page("Sorry", "Later.") : redirect("/sorry", 302)),
  };
  for (const [name, everything] of Object.entries(standIns)) {
    test(`keeps every old text when all pages become ${name}`, async (t) => {
      const { site, crawl, find } = await setUp(t, hub(20));
      await crawl();
      site.everything = everything;
      for (const _ of [1, 2]) {
        const report = await crawl();
        assert.deepEqual([report.removed, report.updated], [0, 0]);
        assert.ok(report.held === 21 || report.outcome !== "complete");
        assert.deepEqual([await find("welcome"), await find("word7x")], [["/"], ["/p7"]]);
      }
      site.everything = undefined;
      const { unchanged, held } = await crawl();
      assert.deepEqual([unchanged, held, await find("sorry")], [21, 0, []]);
    });
  }

  test("hides pages that all redirect to a sign-in page", async (t) => {
    const { site, crawl, indexed } = await setUp(t, { ...hub(20), "/door": SIGN_IN });
    await crawl();
    lose(site, 20, redirect("/door", 302));
    assert.equal((await crawl()).held, 20);
    assert.deepEqual(await indexed(), ["/"]);
  });

  test("does not hold back a rewrite of every page", async (t) => {
    const { site, crawl } = await setUp(t, hub(20));
    await crawl();
    for (const path of paths(20)) site.routes[path] = page(`New ${path}`, `All new at ${path}.`);
    assert.deepEqual(tally(await crawl()), { outcome: "complete", updated: 20, unchanged: 1 });
  });
});

describe("a site that is out or blocks the crawler loses nothing", { concurrency: true }, () => {
  for (const [status, message] of [
    [403, /blocked/],
    [404, /missing/],
    [500, /cannot be reached/],
  ]) {
    test(`when it answers ${status} from the start, or from midway`, async (t) => {
      const { site, crawl, indexed } = await setUp(t, hub(5));
      await crawl();
      site.routes["/p0"] = () => {
        site.everything = status;
        return status;
      };
      for (const _ of ["midway", "from the start"]) {
        const report = await crawl();
        assert.notEqual(report.outcome, "complete");
        assert.match(report.message, message);
        assert.deepEqual([report.removed, (await indexed()).length], [0, 6]);
      }
    });
  }

  test("but after a day of refusals its pages are hidden until it lets the crawler in", async (t) => {
    const { site, crawl, indexed, clock } = await setUp(t, hub(3));
    await crawl();
    site.everything = 401;
    await crawl();
    clock.aheadMs = DAY_MS;
    assert.deepEqual([(await crawl()).held, await indexed()], [4, []]);
    site.everything = undefined;
    assert.deepEqual(tally(await crawl()), { outcome: "complete", unchanged: 4 });
    assert.equal((await indexed()).length, 4);
  });
});

test("pages whose removal was approved after a day of refusals are fetched anew", async (t) => {
  const { site, crawl, clock, freshdex } = await setUp(t, hub(3));
  await crawl();
  site.everything = 403;
  await crawl();
  clock.aheadMs = DAY_MS - 60_000;
  assert.match((await crawl()).message, /4 pages hidden/);
  await freshdex.approve();
  site.everything = undefined;
  assert.equal((await crawl()).added, 4);
});

test("a hidden page stays hidden when it turns into a stand-in or loses its links", async (t) => {
  const { site, crawl, indexed } = await setUp(t, hub(20));
  await crawl();
  for (const route of [410, redirect("/"), page("Removed", "Removed.")]) {
    for (const path of paths(20)) site.routes[path] = route;
    await crawl();
    assert.deepEqual(await indexed(), ["/"]);
  }
  site.routes["/"] = page("Members", "Members only.");
  await crawl();
  assert.deepEqual(await indexed(), ["/"]);
});

test("a site that moves its pages loses nothing, so nothing is held", async (t) => {
  const { site, crawl, find } = await setUp(t, hub(20));
  await crawl();
  for (const path of paths(20))
    [site.routes[`/new${path}`], site.routes[path]] = [site.routes[path], redirect(`/new${path}`)];
  site.routes["/"] = page("Home", "Welcome home.", paths(20, "/new/p"));
  assert.deepEqual(tally(await crawl()), { outcome: "complete", added: 20, unchanged: 1, removed: 20 });
  assert.deepEqual(await find("word3x"), ["/new/p3"]);
});

test("a failure spares no unlinked page when nothing links to the page that failed either", async (t) => {
  // /old is first believed to be unchanged, so its stored links are followed before the lie is caught.
  const { crawl, site } = await setUp(t, {
    "/": page("Home", "Welcome.", ["/old"]),
    "/old": page("Old", "Earlier.", ["/broken", "/orphan"]),
    "/broken": page("Broken", "Soon."),
    "/orphan": page("Orphan", "Alone."),
  });
  await crawl();
  site.routes["/old"] = page("Old", "Earlier.");
  site.everything = ({ url, headers }) =>
    url === "/broken" ? 400 : headers["if-none-match"] ? 304 : (site.routes[url] ?? 404);
  const { removed, errors } = await crawl();
  assert.deepEqual({ removed, errors }, { removed: 2, errors: 0 });
});
