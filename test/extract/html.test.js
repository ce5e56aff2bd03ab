import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { LIMITS } from "../../dist/limits.js";
import { blocks, extract, hrefs, texts } from "./page.js";

test("words in adjacent cells, blocks and controls never run together", () => {
  assert.deepEqual(texts("<table><tr><td>a<td>b</table><ul><li>c<li>d</ul>e<div>f</div>"), [..."abcdef"]);
  assert.deepEqual(texts("a<br>b<img>c<button>d</button><select><option>e<option>f</select>g</p>h"), [
    "a b c d e f g h",
  ]);
});

test("inline tags, comments and soft hyphens never split a word", () => {
  assert.deepEqual(texts("<b>un</b>be<wbr>liev&shy;a<!-- x --><x-y>b</x-y><span>ly</span>"), ["unbelievably"]);
});

test("entities are decoded once, white space collapses and control characters go", () => {
  assert.deepEqual(texts("<p> a&nbsp;&amp;lt;\n\tb\x00\x1b&#7;c &copy AT&T </p>"), ["a &lt; bc © AT&T"]);
});

test("scripts, styles, templates and drawings are not text", () => {
  const html = "<style>a{}</style><script/>x()</script><template><p>t</template><svg><text>s</text></svg>ok";
  assert.deepEqual(texts(html), ["ok"]);
});

test("XHTML may close any element in its start tag", () => {
  assert.deepEqual(extract("<script/><p>ok</p>", "application/xhtml+xml").content.blocks, [{ text: "ok" }]);
});

test("the title falls back to the first heading, never to a drawing's title", () => {
  assert.equal(extract("<title> A &amp;\n B </title><h1>C</h1>").content.title, "A & B");
  assert.equal(extract("<svg><title>Icon</title></svg><h2>C</h2>").content.title, "C");
});

test("a heading gets the anchor that leads to it", () => {
  for (const html of [
    "<div id=other><h2 id=x>T</h2></div>",
    "<h2><a name=x></a>T</h2>",
    "<h2><span id=x>T</span></h2>",
    "<a name=x></a>\n<h2>T</h2>",
    "<section id=x><span id=alias></span><div><h2>T</h2></div></section>",
    '<h2 id=x>T <a href="#x">¶</a></h2>',
    '<h2 id=x><a href="#x">#</a> T</h2>',
  ]) {
    assert.deepEqual(blocks(html), [{ text: "T", level: 2, anchor: "x" }], html);
  }
  assert.deepEqual(blocks("<div id=x>intro<h2>T</h2></div>")[1], { text: "T", level: 2 });
});

test("definitions are terms, but entries of a table of contents are not", () => {
  assert.deepEqual(blocks("<dl><dt id=x>A<dd>B<dt><a href=c>C</a></dl><p><dfn>D</dfn><p><dfn>E</dfn> is"), [
    { text: "A", term: true, anchor: "x" },
    { text: "B" },
    { text: "C", linked: true },
    { text: "D", term: true },
    { text: "E is" },
  ]);
});

test("links come from the whole page, and their text from the main content", () => {
  const html = `<nav><a href=/>Home</a><a href=/logo><img alt=Logo></a></nav>
    <p>See <a href="a?x=1&amp;y=2&copy=3">the <b>guide</b></a> <a href=no rel="ugc NOFOLLOW">no</a></p>
    <a href=b><img alt="A chart"></a><map><area href=c alt=North></map><iframe src=d></iframe>`;
  assert.deepEqual(extract(html).links, [
    { href: "/", text: "" },
    { href: "/logo", text: "" },
    { href: "a?x=1&y=2&copy=3", text: "the guide" },
    { href: "b", text: "A chart" },
    { href: "c", text: "North" },
    { href: "d", text: "" },
  ]);
  assert.deepEqual(hrefs("<frameset><frame src=a><frame src=b></frameset>"), ["a", "b"]);
});

test("a page's own description of itself is read", () => {
  const { content, ...page } = extract(`<html lang=sv_SE><base href="javascript:x"><base href=/a/><base href=/b/>
    <noscript><img src=pixel></noscript><link rel=canonical href=/c>
    <link rel=alternate type=application/rss+xml href=/feed><meta name=generator content=Hugo>
    <meta http-equiv=Refresh content="0; URL='/new'"><meta property=og:site_name content=Site>
    <meta name=description content="About it"><meta property=article:section content=News>
    <script type=application/ld+json>{broken</script><script type=application/ld+json>
    {"@graph":[null,{"@type":"Organization","image":"logo.png"},{"@type":"Article","image":[{"url":"a.png"}],
    "datePublished":"2024-02-29T23:00:00-08:00","articleSection":["News","Sport"]}]}</script><p>x`);
  assert.deepEqual(page, {
    noindex: false,
    nofollow: false,
    base: "/a/",
    canonical: "/c",
    refresh: "/new",
    generator: "Hugo",
    siteName: "Site",
    links: [],
  });
  assert.deepEqual(content, {
    title: "",
    description: "About it",
    language: "sv-se",
    date: "2024-02-29",
    image: "a.png",
    fields: { category: ["News", "Sport"] },
    blocks: [{ text: "x" }],
  });
});

test("a canonical in the body, an impossible date and a delayed or scriptless refresh do not count", () => {
  assert.equal(extract("<p>x<link rel=canonical href=/c>").canonical, undefined);
  assert.equal(extract("<meta itemprop=datePublished content=2023-02-30>").content.date, undefined);
  assert.equal(extract('<meta http-equiv=refresh content="5;url=/a">').refresh, undefined);
  assert.equal(extract('<noscript><meta http-equiv=refresh content="0;url=/a"></noscript>').refresh, undefined);
});

test("what differs on each request never reaches the content", () => {
  const page = (n) => `<meta name=csrf-token content=${n}><meta property=article:modified_time content=2024-01-0${n}>
    <script nonce=${n}>t=${n}</script><!-- ${n} --><div id=block-65a1f3c2b${n}><h1>T</h1>
    <input type=hidden value=${n}><span hidden>${n}</span></div>`;
  assert.deepEqual(extract(page(1)).content, extract(page(2)).content);
});

test("a password form is a sign-in page, unless it stands beside the content", () => {
  const form = "<form>Password <input type=password></form>";
  assert.equal(extract(`<h1>Sign in</h1>${form}`).signIn, true);
  assert.equal(extract(`<aside>${form}</aside><p>Open on Mondays.`).signIn, undefined);
  assert.equal(extract(`<p>${"Much to read. ".repeat(50)}${form}`).signIn, undefined);
});

test("a page of scripts without text is a shell, but a short page is not", () => {
  assert.equal(
    extract("<noscript>Enable JavaScript.</noscript><div>Loading…</div><script src=a></script>").shell,
    true,
  );
  assert.equal(extract("<p>Closed.</p><script src=a></script>").shell, undefined);
});

test("a page past a limit is refused with the reason", () => {
  assert.deepEqual(texts(`${"<div>".repeat(LIMITS.htmlDepth)}x`), ["x"]);
  assert.throws(() => extract("<div>".repeat(LIMITS.htmlDepth + 1)), { name: "Refusal", message: /nested/ });
  assert.throws(() => extract("<a href=a>".repeat(LIMITS.linksPerPage + 1)), { name: "Refusal", message: /links/ });
});

test("thousands of unclosed tags are not deep nesting", () => {
  for (const tags of [
    "<p>",
    "<li>",
    "<td>",
    "<tr><td>",
    "<font>",
    "<a href=a>",
    "<dt><dd>",
    "<li><span>",
    "<option>",
  ]) {
    const count = LIMITS.htmlDepth + 1;
    assert.equal(texts(`${tags}x `.repeat(count)).join(" ").split(" ").length, count, tags);
  }
});

test("any tag soup gives clean, non-empty blocks", () => {
  const names = "a b p div h1 dt dfn li table td nav main svg math template noscript title span x-y br".split(" ");
  const piece = fc.constantFrom(
    ...names.flatMap((name) => [`<${name}>`, `</${name}>`, `<${name}/>`]),
    ...["<a href=#a>", "<b hidden>", "<i data-freshdex-body>", "<!--noindex-->", "¶", "x", " ", "\n", "&amp;", "<"],
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 60, size: "max" }), (pieces) => {
      for (const text of texts(pieces.join(""))) assert.match(text, /^[!-~¶]+(?: [!-~¶]+)*$/);
    }),
    { numRuns: 2000 },
  );
});
