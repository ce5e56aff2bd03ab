import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { parseSitemap } from "../../dist/extract/sitemap.js";
import { parseLastmod } from "../../dist/extract/sitemap-date.js";
import { LIMITS } from "../../dist/limits.js";

const SITE = "http://example.com";
const parse = (body) => parseSitemap(Buffer.from(body), `${SITE}/maps/sitemap.xml`);
const urls = async (body) => (await parse(body)).entries.map(({ url }) => url);
const refusal = (message) => ({ name: "Refusal", message });
const urlset = (...locs) => `<urlset>${locs.map((loc) => `<url><loc>${loc}</loc></url>`).join("")}</urlset>`;

test("a sitemap gives its pages and their dates, and no images", async () => {
  const body = `\n<?xml version="1.0"?><s:urlset><s:url><image:loc>${SITE}/a.png</image:loc>
    <s:loc> ${SITE}/a?b=1&amp;c=2&copy=3 </s:loc><s:lastmod>2024-03-05</s:lastmod></s:url>
    <s:url><s:loc><![CDATA[b.html]]></s:loc></s:url><s:url><s:loc>javascript:a()</s:loc></s:url></s:urlset>`;
  assert.deepEqual(await parse(body), {
    kind: "pages",
    entries: [
      { url: `${SITE}/a?b=1&c=2&copy=3`, lastmod: Date.UTC(2024, 2, 5), dateOnly: true },
      { url: `${SITE}/maps/b.html`, lastmod: null, dateOnly: false },
    ],
  });
});

test("an index, RSS and Atom say what they are", async () => {
  const time = "2024-03-05T10:00:00Z";
  for (const [kind, body] of [
    ["index", `<sitemapindex><sitemap><loc>/a</loc><lastmod>${time}</lastmod></sitemap></sitemapindex>`],
    [
      "feed",
      "<rss><channel><link>/</link><item><link>/a</link><pubDate>Tue, 5 Mar 2024 05:00 EST</pubDate></item><item><guid>17</guid></item></channel></rss>",
    ],
    [
      "feed",
      `<feed><entry><link rel="edit" href="/e"/><link href="/a"/><published>2020</published><updated>${time}</updated></entry></feed>`,
    ],
  ]) {
    assert.deepEqual(await parse(body), {
      kind,
      entries: [{ url: `${SITE}/a`, lastmod: Date.parse(time), dateOnly: false }],
    });
  }
});

test("a list reads the same however it was typed and saved", async () => {
  const text = `\ufeffURL\r\n\r\n  ${SITE}/café \r\n# old\r\nexample.com/b\r"${SITE}/c"\t2024\n/d`;
  for (const body of [text, Buffer.from(text, "utf16le"), gzipSync(text)]) {
    assert.deepEqual(
      await urls(body),
      ["/café", "/b", "/c", "/d"].map((path) => SITE + path),
    );
  }
});

test("a long sitemap loses nothing between chunks, and lets other work run", async () => {
  const many = Array.from({ length: 10_000 }, (_, n) => `${SITE}/日本/${n}`);
  for (const body of [urlset(...many), gzipSync(urlset(...many)), many.join("\r\n")]) {
    let ran = false;
    setImmediate(() => (ran = true));
    assert.deepEqual(await urls(body), many);
    assert.ok(ran);
  }
});

test("a sitemap that is cut off anywhere is refused, while an empty one is empty", async () => {
  const whole = Buffer.from(urlset("/a", "/b"));
  for (const body of [whole, gzipSync(whole)]) {
    for (let length = 0; length < body.length; length++)
      await assert.rejects(parse(body.subarray(0, length)), { name: "Refusal" });
  }
  for (const body of [urlset(), "<urlset/>"]) assert.deepEqual(await urls(body), []);
});

test("what is no sitemap is refused with the reason", async () => {
  await assert.rejects(parse("<!doctype html><html><p>Not found</html>"), refusal(/HTML page/));
  await assert.rejects(parse("<Error>Denied</Error>"), refusal(/<Error> document/));
  await assert.rejects(parse(" \n"), refusal(/empty/));
  await assert.rejects(parse("File not found."), refusal(/"File not found\."/));
  await assert.rejects(parse("<urlset><url><loc>/a</loc><url><loc>/b</loc></url></urlset>"), refusal(/not closed/));
  await assert.rejects(
    parse(gzipSync(Buffer.alloc(LIMITS.bodyBytes + 1, " "), { level: 1 })),
    refusal(/limit of 64 MB/),
  );
});

test("dates are read without the local time zone, and never guessed", () => {
  for (const text of [
    "2024-03-05T10:00",
    "2024-03-05 11:00:00 +0100",
    "2024-03-05T04:30:00.000-05:30",
    "05 Mar 24 10:00:00 GMT",
  ]) {
    assert.deepEqual(parseLastmod(text), { lastmod: Date.UTC(2024, 2, 5, 10), dateOnly: false }, text);
  }
  for (const text of ["", "0", "01/02/2024", "2024-02-30", "2024-13-01", "0000-00-00", "5 Mar 2024 10:00"]) {
    assert.equal(parseLastmod(text).lastmod, null, text);
  }
});
