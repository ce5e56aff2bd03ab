// The stated limits, met by the real command line with a capped heap. FRESHDEX_SLOW_TESTS=1 adds those that take minutes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync, gzipSync } from "node:zlib";
import { LIMITS } from "../../dist/limits.js";
import { docx, paragraph, pdf } from "../extract/documents-files.js";
import { cli, page, scratch, serveSite, startCli, until } from "../support/site.js";

const CAPPED = { NODE_OPTIONS: "--max-old-space-size=256" };
const MEGABYTE = Buffer.alloc(2 ** 20, " ");
/** Gzip members may follow one another: this unpacks to a gigabyte. */
const gzipBomb = (start) => Buffer.concat([gzipSync(start), ...Array(1024).fill(gzipSync(MEGABYTE))]);
const download = (body) => ({ body, type: "application/octet-stream" });

function endless(_, response) {
  const pour = () => response.write(MEGABYTE);
  response.writeHead(200, { "content-type": "text/html" }).on("drain", pour);
  pour();
}

function trickle(_, response) {
  const timer = setInterval(() => response.write(" "), 1_000);
  response.writeHead(200, { "content-type": "text/html" }).on("close", () => clearInterval(timer));
}

/** Crawls sound pages, then the same URLs gone bad. Each case is a route and the reason that it is refused for. */
async function assertRefused(t, cases) {
  const paths = Object.keys(cases);
  const sound = paths.map((path) => [path, page(path, `The lastgood copy of ${path}.`)]);
  const site = await serveSite(t, { "/": page("Home", "Welcome.", paths), ...Object.fromEntries(sound) });
  const folder = scratch();
  const run = (...args) => cli(folder, args, CAPPED);
  await run("crawl", site.url);
  for (const path of paths) site.routes[path] = cases[path][0];
  site.routes["/"] = page("Home", "An afterword.", paths);
  const { stdout, stderr } = await run("crawl", site.url);
  for (const path of paths) {
    const explained = await run("explain", site.origin + path);
    assert.match(explained.stdout, cases[path][1], `${path}\n${explained.stdout}${stdout}${stderr}`);
  }
  const total = async (query) => (await run("search", query, "--json")).json().total;
  assert.deepEqual([await total("lastgood"), await total("afterword")], [paths.length, 1]);
}

test("a page past a limit is refused with the reason, its last good copy stays, and the run goes on", (t) =>
  assertRefused(t, {
    "/endless": [endless, /64 M/],
    "/gzip": [{ body: gzipBomb("<p>"), headers: { "content-encoding": "gzip" } }, /64 M/],
    "/deep": ["<div>".repeat(20 * LIMITS.htmlDepth), /5,?000/],
    "/links": ['<a href="/">a</a>'.repeat(LIMITS.linksPerPage + 1), /250,?000/],
    "/zip": [download(docx(paragraph("Tea"), {}, { "word/document.xml": 2 ** 31 })), /512 MB/],
    "/understated-zip": [download(docx(paragraph(MEGABYTE), {}, { "word/document.xml": 100 })), /cannot be unpacked/],
    "/pdf": [
      download(
        pdf([deflateSync(Buffer.alloc(10e6, "8120", "hex"))], { stream: "/Filter[/FlateDecode/RunLengthDecode]" }),
      ),
      /512 MB/,
    ],
  }));

test(
  "a silent or trickling response is given up, and its last good copy stays",
  { skip: !process.env.FRESHDEX_SLOW_TESTS },
  (t) => assertRefused(t, { "/silent": [() => {}, /\b20 s/], "/trickle": [trickle, /\b60 s/] }),
);

test("a sitemap that unpacks to a gigabyte is refused, and the pages that it listed stay", async (t) => {
  const site = await serveSite(t, { "/": page("Home", "Welcome."), "/listed": page("Listed", "The lastgood copy.") });
  site.routes["/robots.txt"] = { body: `Sitemap: ${site.origin}/map.gz`, type: "text/plain" };
  site.routes["/map.gz"] = download(gzipSync(`${site.origin}/listed`));
  const folder = scratch();
  await cli(folder, ["crawl", site.url], CAPPED);
  site.routes["/map.gz"] = download(gzipBomb("<urlset>"));
  await cli(folder, ["crawl", site.url], CAPPED);
  assert.match((await cli(folder, ["status"])).stdout, /64 MB/);
  assert.equal((await cli(folder, ["search", "lastgood", "--json"])).json().total, 1);
});

test("serve refuses oversized requests and a flood, and goes on answering", async (t) => {
  const site = await serveSite(t, { "/": page("Home", "Welcome.") });
  const folder = scratch();
  await cli(folder, ["crawl", site.url]);
  const { child, output } = startCli(t, folder, ["serve", "--port", "0"], CAPPED);
  const printed = () => (output.stdout + output.stderr).match(/http:\/\/127\.0\.0\.1:\d+/g);
  const origin = await until(() => printed()?.find((url) => url !== site.origin));
  async function ask(path, body, client = "192.0.2.1") {
    const response = await fetch(origin + path, {
      method: body ? "POST" : "GET",
      body,
      headers: { "x-forwarded-for": client },
    });
    return { status: response.status, ...(await response.json()) };
  }
  const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
  for (const [path, body, status] of [
    [`/api/search?q=${"a".repeat(LIMITS.queryChars + 1)}`, undefined, 413],
    [`/api/search?q=${"a".repeat(30_000)}`, undefined, 413],
    [`/api/search?${"site=a&".repeat(LIMITS.listItems + 1)}`, undefined, 413],
    ["/api/events", " ".repeat(LIMITS.requestBytes + 1), 413],
    ["/1/indexes/*/queries", JSON.stringify({ requests: Array(LIMITS.queriesPerRequest + 1).fill({}) }), 413],
    ["/1/indexes/*/queries", `{"requests":[{"facetFilters":${nested(30_000)}}]}`, 400],
    ["/1/indexes/*/queries", `{"requests":[{"filters":${nested(30_000)}}]}`, 400],
    ["/indexnow", nested(4e6), 413],
    ["/indexnow", JSON.stringify({ host: "a", key: "k", urlList: Array(4e6).fill(0) }), 413],
    ["/indexnow", JSON.stringify({ host: "a", key: "k", urlList: Array(LIMITS.notifiedUrls + 1).fill("") }), 413],
  ]) {
    const answer = await ask(path, body).catch((error) =>
      assert.fail(`${body?.slice(0, 50)} ${error}\n${output.stderr}`),
    );
    assert.deepEqual(
      [answer.status, typeof (answer.error ?? answer.message)],
      [status, "string"],
      `${path.slice(0, 40)} ${body?.slice(0, 50)}`,
    );
  }
  async function flood() {
    for (let sent = 0; sent < 1_000; sent++) {
      const { status } = await ask("/api/search?q=welcome");
      if (status !== 200) return status;
    }
  }
  assert.deepEqual(await Promise.all(Array.from({ length: 50 }, flood)), Array(50).fill(429));
  assert.equal((await ask("/api/search?q=welcome", undefined, "192.0.2.2")).total, 1);
  assert.equal(child.exitCode, null);
});
