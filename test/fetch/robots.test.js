import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { fetchRobots, parseRobots } from "../../dist/fetch/robots.js";
import { site } from "./servers.js";

const parse = (robots) => parseRobots(Buffer.from(robots));
const verdicts = (robots, ...paths) => paths.map((path) => parse(robots).disallows(`http://site.test${path}`));

test("the longest rule decides, a tie allows, and the rule is named", () => {
  const robots = "User-agent: *\nDisallow: /a # no\nAllow: /a/b\nDisallow: /c\nAllow: /c\nDisallow:\nDisallow: /r";
  assert.deepEqual(verdicts(robots, "/a/x", "/a/b", "/c", "/A", "/robots.txt"), [
    "Disallow: /a",
    null,
    null,
    null,
    null,
  ]);
});

test("our own groups are merged and replace the general one", () => {
  const robots =
    "User-agent: *\nDisallow: /\nUser-agent: FreshDex/1\nUser-agent: x\nDisallow: /a\nuser-agent: freshdex\ndisallow: /b";
  assert.deepEqual(verdicts(robots, "/", "/a", "/b"), [null, "Disallow: /a", "Disallow: /b"]);
});

test("a byte order mark and any line ending are read", () => {
  for (const end of ["\n", "\r\n", "\r"]) {
    assert.deepEqual(verdicts(`\ufeff User-agent : *${end}${end}\tDisallow:/a ${end}`, "/a"), ["Disallow: /a"]);
  }
});

test("escapes compare by meaning, and %2F is not a slash", () => {
  const robots = "User-agent: *\nDisallow: /voilà\nDisallow: /~me\nDisallow: /a/b\nDisallow: /x y";
  const expected = ["Disallow: /voilà", "Disallow: /~me", null, "Disallow: /x y"];
  assert.deepEqual(verdicts(robots, "/voil%c3%a0", "/%7Eme", "/a%2Fb", "/x%20y"), expected);
});

test("wildcards and anchors match as the equivalent regular expression does", () => {
  const word = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
  const agrees = (pattern, anchor, path) =>
    (verdicts(`User-agent: *\nDisallow: /${pattern}${anchor}`, `/${path}`)[0] !== null) ===
    new RegExp(`^${pattern.replaceAll("*", ".*")}${anchor}`).test(path);
  fc.assert(fc.property(word("a", "b", "*"), fc.constantFrom("", "$"), word("a", "b"), agrees), { numRuns: 2000 });
});

test("a pattern full of wildcards ends", () => {
  assert.deepEqual(verdicts(`User-agent: *\nDisallow: /${"*a".repeat(1000)}b`, `/${"a".repeat(4000)}`), [null]);
});

test("Crawl-delay belongs to its group, and sitemaps to the file", () => {
  const rules = parse(
    "Sitemap: http://s.test/é.xml\nUser-agent: *\nCrawl-delay: 0.5\nUser-agent: x\nCrawl-delay: 9\nDisallow: /",
  );
  assert.deepEqual([rules.crawlDelayMs, rules.sitemaps], [500, ["http://s.test/é.xml"]]);
  assert.equal(rules.disallows("http://s.test/"), null);
  for (const value of ["soon", "-1", "Infinity"])
    assert.equal(parse(`User-agent: *\nCrawl-delay: ${value}`).crawlDelayMs, 0);
});

test("500 KiB are read, and a rule cut by the limit is dropped", () => {
  const head = `User-agent: *\n#${"x".repeat(500 * 1024)}\nDisallow: /late\n#`;
  const robots = `${head.padEnd(512 * 1024 - "\nDisallow: /".length, "x")}\nDisallow: /cut`;
  assert.deepEqual(verdicts(robots, "/late", "/other"), ["Disallow: /late", null]);
});

test("a 4xx allows everything, while 429 and 5xx leave robots.txt unreadable", async (t) => {
  for (const status of [401, 403, 404, 429, 500]) {
    const { fetcher, origin } = await site(t, (_, response) =>
      response.writeHead(status).end("User-agent: *\nDisallow: /"),
    );
    const result = await fetchRobots(fetcher, origin);
    if (status < 429) assert.equal(result.rules.disallows(`${origin}/`), null);
    else assert.match(`${result.kind}: ${result.message}`, new RegExp(`^unreadable: HTTP ${status}`));
  }
});

test("five redirects are followed, and a sixth means there is no file", async (t) => {
  for (const hops of [5, 6]) {
    const { fetcher, origin } = await site(t, (_request, response, count) => {
      if (count <= hops) response.writeHead(302, { location: `hop${count}` });
      response.end("User-agent: *\nDisallow: /a");
    });
    const { rules } = await fetchRobots(fetcher, origin);
    assert.equal(rules.disallows(`${origin}/a`), hops === 5 ? "Disallow: /a" : null);
  }
});
