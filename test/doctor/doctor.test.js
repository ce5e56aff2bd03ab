import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { readdirSync, utimesSync, writeFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { open } from "../../dist/index.js";
import { startNginx } from "../real-servers/web-servers.js";
import { FROZEN_DATE, faultySite } from "../support/faulty-site.js";
import { cli, hub, page, paths, redirect, scratch, serveSite } from "../support/site.js";

const certificate = "req -x509 -newkey rsa:2048 -nodes -keyout - -subj /CN=localhost -days 1".split(" ");
const { status, stdout: pem } = spawnSync("openssl", certificate);
const needsOpenssl = { skip: status !== 0 && "needs openssl" };

function settingsFile(sites) {
  const file = join(scratch(), "freshdex.yaml");
  writeFileSync(file, JSON.stringify({ sites }));
  return file;
}

async function doctor(url, options, config) {
  const freshdex = await open({ data: scratch(), config });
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

  test("visits a known site with its credentials and patterns, and takes them to no other origin", async (t) => {
    const routes = { ...hub(2), "/": page("Home", "Hello.", ["/p0", "/p1", "/logout", "/p0?action=delete"]) };
    const guarded = Object.entries(routes).map(([path, body]) => [
      path,
      ({ headers }) => (headers.authorization === "Bearer s3cret" ? body : 401),
    ]);
    const [site, other] = [await serveSite(t, Object.fromEntries(guarded)), await serveSite(t, hub(1))];
    const config = settingsFile([
      { name: "blog", startUrls: [`${site.url}blog/`], auth: { bearer: "another" } },
      { name: "staff", startUrls: [site.url], auth: { bearer: "s3cret" }, exclude: ["/p1"] },
    ]);
    const reports = await Promise.all(["staff", site.url, `${site.url}p0`].map((each) => doctor(each, {}, config)));
    assert.deepEqual(
      reports.map(({ pages }) => pages),
      [2, 2, 1],
    );
    await doctor("staff", { exclude: ["/other"] }, config);
    assert.deepEqual([...new Set(site.pagesRequested())], ["/", "/p0"]);
    const plugins = [fileURLToPath(new URL("../../examples/plugins/categories.js", import.meta.url))];
    const fenced = settingsFile([{ name: "staff", startUrls: [site.url], auth: { bearer: "s3cret" }, plugins }]);
    await assert.rejects(doctor("staff", {}, fenced), /signs in and has plug-ins/);
    await doctor(other.url, {}, config);
    assert.ok(other.log.every(({ headers }) => !headers.authorization));
  });

  test("reaches a known site through its proxy, and trusts its authority", needsOpenssl, async (t) => {
    const secure = https.createServer({ key: pem, cert: pem }, ({ url }, response) =>
      response.writeHead(url === "/" ? 200 : 404, { "content-type": "text/html" }).end(page("Home", "Hello.")),
    );
    let tunnels = 0;
    const proxy = http.createServer().on("connect", (_request, socket) => {
      tunnels++;
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      pipeline(socket, connect(secure.address().port, "127.0.0.1"), socket, () => {});
    });
    for (const server of [secure, proxy]) {
      await once(server.listen(0, "127.0.0.1"), "listening");
      t.after(() => server.close().closeAllConnections());
    }
    const [url, ca] = [`https://localhost:${secure.address().port}/`, join(scratch(), "ca.pem")];
    writeFileSync(ca, pem);
    await assert.rejects(doctor(url), /not trusted/);
    const config = settingsFile([{ name: "inside", startUrls: [url], ca, proxy: `127.0.0.1:${proxy.address().port}` }]);
    assert.deepEqual([(await doctor(url, {}, config)).pages, tunnels > 0], [1, true]);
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
