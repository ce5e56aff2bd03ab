import assert from "node:assert/strict";
import { test } from "node:test";
import { extractHtml } from "../../dist/extract/html/index.js";
import { page, setUp } from "../support/site.js";

const read = (html, path = "/a") => extractHtml(Buffer.from(html), { url: `https://example.com${path}` });
const cards = (label, tag = "article") =>
  [1, 2, 3].map((n) => `<${tag}><h2><a href=/p${n}>Item ${n}</a></h2><p>${label}<p>Its text.</${tag}>`).join("");

test("a title loses the name that the page gives the site, and nothing else", () => {
  const named = "<meta property=og:site_name content=Acme>";
  const feed = (title) => `<link rel=alternate type=application/rss+xml href=f title="${title}">`;
  for (const [title, rest, expected] of [
    ["Tea - green | Acme", named, "Tea - green"],
    ["Acme: Tea", named, "Tea"],
    ["Life at Acme", named, "Life at Acme"],
    ["Tea – Acme", feed("Acme &raquo; Feed"), "Tea"],
    ["Acme | Tea", `${feed("Tea")}<h1>Tea</h1>`, "Acme | Tea"],
    ["a:tea [Acme]", "<meta name=generator content=DokuWiki><h1>Green tea</h1>", "Green tea"],
  ]) {
    assert.equal(read(`<title>${title}</title>${rest}`).content.title, expected);
  }
});

test("a blog's listing keeps its heading and introduction, and its links", () => {
  for (const path of ["/tag/tea/", "/2024/03/", "/category/tea/page/2/", "/blog/", "/"]) {
    for (const tag of ["article", "div"]) {
      const { listing, content, links } = read(`<h1>Tea</h1><p>Intro.${cards("March 3, 2024", tag)}`, path);
      assert.deepEqual([listing, links.length, content.boost < 1], [true, 3, true], path);
      assert.deepEqual(content.blocks, [{ text: "Tea", level: 1 }, { text: "Intro." }]);
    }
  }
});

test("shop categories, indexes of manuals and articles with teasers keep their text", () => {
  const post = `<article><h1>Tea</h1><p>${"Words of its own. ".repeat(5)}</article>`;
  for (const [html, path] of [
    [cards("€4.50"), "/tag/tea/"],
    [cards("In stock"), "/category/tea/"],
    [cards("How to begin"), "/docs/category/guides"],
    [`<body class=blog>${post}${cards("2024-03-03")}`, "/category/drinks/tea"],
  ]) {
    const { listing, content } = read(html, path);
    assert.deepEqual([listing, content.blocks.at(-1).text], [undefined, "Its text."], path);
  }
});

test("a short page beside a login box is not a sign-in page", () => {
  const box = "<form><p>Tunnus <input><p>Salasana <input type=password></form><a href=r>Forgot your password?</a>";
  assert.equal(read(`<h1>Hours</h1><p>Open on Mondays.<h3>Log in</h3>${box}`).signIn, undefined);
  assert.equal(read("<form><h1>Hours</h1><p>Open on Mondays.<p><input type=password></form>").signIn, undefined);
  assert.equal(read(`<h1>Kirjaudu</h1>${box}`).signIn, true);
  assert.equal(read(`<title>Hours</title><p>Your session has expired.${box}`).signIn, true);
  assert.equal(read(`<title>Sign in | Acme</title><p>All your work in one place.${box}`).signIn, true);
});

test("pages in any charset, at non-ASCII URLs, are found by their words", async (t) => {
  const latin1 = (text, head) => Buffer.from(page("T", text, [], head), "latin1");
  const { crawl, find } = await setUp(t, {
    "/": page("Home", "Start.", ["/café", "/caf%c3%a9", "/мир", "/日本"]),
    [encodeURI("/café")]: { body: latin1("cr\xe8me") },
    [encodeURI("/мир")]: { body: latin1("\xe4\xee\xec"), type: "text/html; charset=windows-1251" },
    [encodeURI("/日本")]: { body: latin1("\x93\x8c\x8b\x9e", "<meta charset=shift_jis>") },
  });
  await crawl();
  for (const [word, path] of Object.entries({ crème: "/café", дом: "/мир", 東京: "/日本" })) {
    assert.deepEqual(await find(word), [encodeURI(path)]);
  }
});

test("a web server's list of a folder ranks below its files, and an index of terms does not", () => {
  const boostOf = (title) => read(`<title>${title}</title><pre><a href=a.pdf>a.pdf</a> 12K</pre>`).content.boost;
  const titles = ["Index of /papers/", "Directory listing for /papers/", "Index of terms"];
  assert.deepEqual(titles.map(boostOf), [0.01, 0.01, undefined]);
});

test("the links to the pages before and after, in a book made with Publican, are no text", () => {
  const { blocks } = read(
    '<h2>Why?</h2><p>Because.<ul class="docnav"><li><a href=b>Prev</a><li><a href=c>Next</a></ul>',
  ).content;
  assert.deepEqual(
    blocks.map(({ text }) => text),
    ["Why?", "Because."],
  );
});
