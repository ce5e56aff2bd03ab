import assert from "node:assert/strict";
import { createHash, randomUUID } from "node:crypto";
import { readdirSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { open } from "../../dist/index.js";
import { startNginx } from "../real-servers/web-servers.js";
import { FROZEN_DATE, faultySite } from "../support/faulty-site.js";
import { cli, hub, page, paths, redirect, scratch, serveSite } from "../support/site.js";

async function doctor(url, options) {
  const freshdex = await open({ data: scratch() });
  return freshdex.doctor(url, options).finally(() => freshdex.close());
}

const told = ({ verdict, findings }) => [verdict, ...findings.map(({ severity, code }) => `${severity} ${code}`)];
const byPath = ({ groups }) =>
  Object.fromEntries(groups.map((group) => [new URL(group.pattern).pathname, told(group)]));

/** What the doctor says of a site whose pages all come from `handler(asked, body)`. */
async function verdictOn(t, handler) {
  const routes = Object.entries(hub(4)).map(([path, body]) => [path, ({ headers }) => handler(headers, body)]);
  const site = await serveSite(t, Object.fromEntries(routes));
  return told((await doctor(site.url)).groups[0]);
}

const tag = (body, suffix = "") => `"${createHash("md5").update(body).digest("hex")}${suffix}"`;
const unless = (current, headers, body) => (current ? { status: 304, headers } : { headers, body });

// Each diagnosis waits two seconds between fetches, so they run side by side.
describe("doctor", { concurrency: true }, () => {
  test("names the fault of each handler, and what it costs", async (t) => {
    const report = await doctor((await faultySite(t)).url);
    assert.deepEqual(byPath(report), {
      "/*": ["healthy"],
      "/static/*": ["healthy"],
      "/always-304/*": ["faulty", "fault always-304", "fault last-modified-now"],
      "/checking/*": ["healthy", "quirk last-modified-now"],
      "/equality/*": ["healthy", "quirk date-equality"],
      "/cms/*": ["faulty", "fault validators-ignored", "fault noisy-body"],
      "/frozen/*": ["suspect", "suspicion shared-date"],
      "/balanced/*": ["faulty", "fault unstable-etag"],
    });
    assert.deepEqual([report.pages, report.pagesAgain, report.complete], [64, 27, true]);
    for (const { severity, cost } of report.groups.flatMap(({ findings }) => findings)) {
      assert.equal(cost.startsWith("Nothing:"), severity === "quirk");
    }
  });

  const handlers = {
    "no validators": [(_, body) => ({ headers: {}, body }), "faulty", "fault no-validators"],
    "a date that follows the clock in the wrong time zone": [
      (_, body) => ({ headers: { "last-modified": new Date(Date.now() - 7_200_000).toUTCString() }, body }),
      "faulty",
      "fault last-modified-now",
    ],
    "a date in the future": [
      (_, body) => ({ headers: { "last-modified": "Fri, 01 Jan 2100 00:00:00 GMT" }, body }),
      "faulty",
      "fault future-date",
    ],
    "an ETag made from a noisy body": [
      (_, body) => `${body}<!-- ${randomUUID()} -->`,
      "faulty",
      "fault unstable-etag",
      "fault noisy-body",
    ],
    "text that is new each time": [
      (_, body) => body.replace("<p>", `<p>${randomUUID()}`),
      "faulty",
      "fault changing-content",
    ],
    "text that changes under one ETag": [
      (_, body) => ({ headers: { etag: tag(body) }, body: body.replace("<p>", `<p>${randomUUID()}`) }),
      "faulty",
      "fault frozen-validators",
    ],
    "one ETag for all pages": [(_, body) => ({ headers: { etag: '"v1"' }, body }), "suspect", "suspicion shared-etag"],
    "a suffix that the server does not recognise": [
      (asked, body) => unless(asked["if-none-match"]?.includes(tag(body)), { ETag: tag(body, "-gzip") }, body),
      "healthy",
      "quirk etag-suffix",
    ],
    "files deployed at one moment, each with its ETag": [
      (_, body) => ({ headers: { etag: tag(body), "last-modified": FROZEN_DATE }, body }),
      "healthy",
    ],
    "files dated 1970 by a reproducible build": [
      (asked, body) =>
        unless(Date.parse(asked["if-modified-since"]) >= 1000, { "last-modified": new Date(1000).toUTCString() }, body),
      "suspect",
      "suspicion shared-date",
    ],
  };
  for (const [name, [handler, ...expected]] of Object.entries(handlers)) {
    test(`recognises ${name}`, async (t) => assert.deepEqual(await verdictOn(t, handler), expected));
  }

  for (const [when, date] of [["just now"], ["at one moment long ago", new Date(FROZEN_DATE)]]) {
    test(`finds files healthy that nginx serves, written ${when}`, async (t) => {
      const root = scratch();
      const nginx = await startNginx(root, { gzip: true });
      t.after(nginx.close);
      const names = ["index.html", "a.html", "b.html", "c.html"];
      for (const name of names) {
        writeFileSync(join(root, name), page(name, "Some text.", names));
        if (date) utimesSync(join(root, name), date, date);
      }
      const report = await doctor(nginx.url);
      assert.deepEqual(byPath(report), { "/*": ["healthy", "quirk date-equality"] });
      assert.equal(report.pagesAgain, 0);
    });
  }

  test("reaches a small group that lies behind a large one, within its budget", async (t) => {
    const many = paths(3000, "/big/p");
    const site = await serveSite(t, {
      "/": page("Home", "Welcome.", [...many, "/a/"]),
      ...Object.fromEntries(many.map((path) => [path, { headers: {}, body: page(path, "Text.") }])),
      "/a/": page("A", "Text.", ["/b/"]),
      "/b/": page("B", "Text.", ["/c/"]),
      "/c/": { headers: {}, body: page("C", "Text.") },
    });
    const report = await doctor(site.url);
    assert.deepEqual(byPath(report)["/c/*"], ["faulty", "fault no-validators"]);
    assert.deepEqual([report.pages, report.pagesAgain, report.complete], [3004, 3001, false]);
    assert.ok(site.log.length < 250, `${site.log.length} requests`);
  });

  test("follows the start URL's redirects, and keeps to robots.txt, nofollow and the scope", async (t) => {
    const site = await serveSite(t, {
      "/robots.txt": { type: "text/plain", body: "User-agent: *\nDisallow: /docs/secret" },
      "/docs": redirect("/docs/"),
      "/docs/": page("Docs", "Text.", ["/docs/a", "/docs/secret", "/docs/old", "/docs/moved", "/blog/"]),
      "/docs/a": page("A", "Text.", ["/docs/hidden"], '<meta name="robots" content="nofollow">'),
      "/docs/moved": redirect("/elsewhere"),
    });
    const report = await doctor(`${site.origin}/docs`, { exclude: ["/docs/old*"] });
    assert.deepEqual([report.url, report.pages], [`${site.origin}/docs/`, 2]);
    assert.deepEqual([...new Set(site.requested())].sort(), [
      "/docs",
      "/docs/",
      "/docs/a",
      "/docs/moved",
      "/robots.txt",
    ]);
  });

  test("the command prints a diagnosis, exits 0 and writes nothing", async (t) => {
    const [site, folder] = [await faultySite(t), scratch()];
    const [text, json] = await Promise.all(
      [[], ["--json"]].map((flags) => cli(folder, ["doctor", site.url, ...flags])),
    );
    assert.deepEqual([text.code, json.code, readdirSync(folder)], [0, 0, []]);
    assert.match(text.stdout, /\/cms\/\* {2}faulty[^*]+fault validators-ignored[^*]+Fix: Answer 304/);
    assert.match(text.stdout, /a recrawl downloads about 27 pages again: 42% of the pages seen/);
    assert.equal(json.json().groups.length, 8);
  });

  test("the command gives one message: exit 1 without a page, exit 2 for a bad URL", async (t) => {
    const [site, closed] = [await serveSite(t, { "/odd": { type: "x/\x9b2J" } }), await serveSite(t, {})];
    closed.close();
    for (const [url, code, message] of [
      [site.url, 1, /HTTP 404/],
      [`${site.url}odd`, 1, /x\/ 2j, not a web page/],
      [closed.url, 1, /connection refused/],
      ["not a url", 2, /not a web address/],
    ]) {
      const result = await cli(scratch(), ["doctor", url]);
      assert.deepEqual([result.code, result.stdout, result.stderr.trim().split("\n").length], [code, "", 1]);
      assert.match(result.stderr, message);
    }
  });
});
