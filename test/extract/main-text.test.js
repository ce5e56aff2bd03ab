import assert from "node:assert/strict";
import { test } from "node:test";
import { hrefs, texts } from "./page.js";

const PROSE = "The harbour reopened on Monday after a week of storms. ".repeat(12).trim();
const MENU = "<ul><li><a href=a>Products</a><li><a href=b>Contact</a></ul>";

for (const [behaviour, html, expected] of [
  [
    "landmarks around the content are dropped",
    `<header>Acme</header><nav>${MENU}</nav><h1>T</h1><p>x</p><aside>Offers</aside><footer>© Acme</footer>`,
    ["T", "x"],
  ],
  ["only <main> is read when there is one", "<div>Acme</div><main><p>x</main><div>Legal</div>", ["x"]],
  ["an empty <main> hides nothing", "<main></main><p>x", ["x"]],
  [
    "class names and ids give away furniture in div soup",
    `<div id=header>Acme</div><div class=mainNav>${MENU}</div><div><h1>T</h1>x<div class=share-bar>Tweet</div></div>
     <div class=sidebar>Offers</div><div class=cookie-banner>${PROSE}</div><div class=site-footer>© Acme</div>`,
    ["T", "x"],
  ],
  ["unnamed links above the title are a menu", `<div>${MENU}</div><h1>T</h1><p>x`, ["T", "x"]],
  ["a comment form is dropped", "<p>x</p><form class=comment-form>Your name</form>", ["x"]],
  [
    "hidden elements are dropped",
    `<p>x<span class=sr-only>a</span><b aria-hidden=true>b</b><div hidden>${PROSE}</div><p style="display: none">c`,
    ["x"],
  ],
  [
    "collapsed tabs and details are content",
    "<div role=tabpanel hidden>a</div><div class=tab-pane style=display:none>b</div><details>c</details><p hidden=until-found>d",
    ["a", "b", "c", "d"],
  ],
  ["a page hidden until a script runs keeps its text", "<div style=display:none><h1>T</h1>x</div>", ["T", "x"]],
  ["a body of only links keeps them", MENU, ["Products", "Contact"]],
  ["a body of only navigation keeps it", `<nav>${MENU}</nav>`, ["Products", "Contact"]],
  [
    "a table of contents keeps its list",
    `<h1>T</h1><nav>${MENU}</nav><footer>©</footer>`,
    ["T", "Products", "Contact"],
  ],
  ["an article keeps its header", "<article><header><h1>T</h1>By Ann</header>x</article>", ["T", "By Ann", "x"]],
  ["the only title survives a dropped header", `<header><h1>T</h1>${MENU}</header><p>x`, ["T", "x"]],
  ["a card keeps its header", "<div class=card-header>a</div><p>x", ["a", "x"]],
  ["a page wrapped in a form keeps its text", `<form><nav>${MENU}</nav><p>x</form>`, ["x"]],
  ["a wrapper named for a state keeps its text", "<div class=has-sidebar>x<div class=sidebar>y</div></div>", ["x"]],
  [
    "a wrapper named for its sidebar keeps its text",
    "<div class=content-sidebar-wrap><h1>Title</h1>text<div class=sidebar>y</div></div>",
    ["Title", "text"],
  ],
  [
    "a section about cookies, and a comment in code, are content",
    "<p>x<section id=cookies><h2>Cookies</h2><pre><span class=comment>y</span></pre></section>",
    ["x", "Cookies", "y"],
  ],
  [
    "a manual keeps a boxed note",
    "<main><section>x<aside class=sidebar><p class=sidebar-title>y</aside></section></main>",
    ["x", "y"],
  ],
  ["a forum keeps its comments", "<h1>T</h1><div class=comment>a</div>", ["T", "a"]],
  [
    "a story loses its comments and teasers",
    `<meta property=og:type content=article><h1>T</h1><p>Summary<div class=entry-content>${PROSE}</div>
     <div class=comments>First!</div><div>More stories</div>`,
    ["T", "Summary", PROSE],
  ],
  ["data-freshdex-body chooses the text", "<p>a<aside data-freshdex-body>b</aside><main>c</main>", ["b"]],
  ["TYPO3 markers choose the text", "a<!--TYPO3SEARCH_begin-->b<!--TYPO3SEARCH_end-->c", ["b"]],
  ["a leading TYPO3 end marker keeps what precedes it", "a<!--TYPO3SEARCH_end-->b", ["a"]],
]) {
  test(behaviour, () => assert.deepEqual(texts(html), expected));
}

test("ignored regions lose their text, and their links are still followed", () => {
  for (const [before, after] of [
    ["<div data-freshdex-ignore>", "</div>"],
    ["<span data-pagefind-ignore=all>", "</span>"],
    ["<div data-elastic-exclude>", "</div>"],
    ["<div data-swiftype-index=false>", "</div>"],
    ["<!--googleoff: index-->", "<!--googleon: index-->"],
    ["<!--keyoti_search_ignore_begin-->", "<!--keyoti_search_ignore_end-->"],
    ["<!-- eri-no-index -->", "<!-- /eri-no-index -->"],
    ["<!--noindex-->", "<!--endnoindex-->"],
    ['<!-- robots content="noindex" -->', "<!-- /robots -->"],
  ]) {
    const html = `a ${before}<a href=x>b</a>${after} c`;
    assert.equal(texts(html).join(" "), "a c", before);
    assert.deepEqual(hrefs(html), ["x"], before);
  }
});

test("links between no-follow markers are left out", () => {
  assert.deepEqual(hrefs("<!--eri-no-follow--><a href=a></a><!--/eri-no-follow--><a href=b></a>"), ["b"]);
});
