import assert from "node:assert/strict";
import { test } from "node:test";
import { extractHtml } from "../../dist/extract/html/index.js";
import { extractSchema } from "../../dist/site/extract-settings.js";
import { extract, texts } from "./page.js";

const read = (html, settings) => extractHtml(Buffer.from(html), { extract: extractSchema.parse(settings) });
const chosen = (html, settings) => read(html, settings).content.blocks.map(({ text }) => text);
const PAGE =
  "<body class=a><nav>menu</nav><main><p>one <i>two</i><p>three <a href=x>four</a></main><aside>five</aside>";

test("selectors choose and exclude text, and links stay", () => {
  assert.deepEqual(chosen(PAGE, { content: ["body.a > aside", "p:has(i)"] }), ["one two", "five"]);
  assert.deepEqual(chosen(PAGE, { content: "i" }), ["two"]);
  assert.deepEqual(chosen(PAGE, { content: "body", exclude: "main" }), ["menu", "five"]);
  assert.deepEqual(chosen(PAGE, { exclude: "i, p:last-child" }), ["one"]);
  assert.deepEqual(read(PAGE, { exclude: "p" }).links, [{ href: "x", text: "" }]);
});

test("a content selector that matches nothing leaves the automatic choice", () => {
  assert.deepEqual(chosen(PAGE, { content: "#none" }), ["one two", "three four"]);
});

test("fields take text or an attribute, each value once", () => {
  const html = "<meta name=by content=Ann><ul><li>A &amp;\n<b>B</b><li>C<li>C</ul><p data-sku=7>x";
  const fields = { by: "meta[name=by]", tag: "li", sku: { selector: "p", attribute: "data-SKU" }, none: "q" };
  assert.deepEqual(read(html, { fields }).content.fields, { by: ["Ann"], tag: ["A & B", "C"], sku: ["7"] });
});

test("a bad selector is refused under its field", () => {
  for (const bad of ["div[", "p:nonsense", "//div", "main >", null]) {
    assert.equal(extractSchema.safeParse({ content: bad }).error.issues[0].path[0], "content", bad);
    assert.deepEqual(extractSchema.safeParse({ fields: { a: bad } }).error.issues[0].path.slice(0, 2), ["fields", "a"]);
  }
});

test("the nearest of Elastic's attributes wins", () => {
  const html = "a <div data-elastic-exclude>b <p data-elastic-include>c <i data-elastic-exclude>d</i></p> e</div> f";
  assert.deepEqual(texts(html), ["a", "c", "f"]);
});

test("googleoff: anchor keeps a link but not its wording", () => {
  assert.deepEqual(extract("<!--googleoff: anchor--><a href=a>b</a>").links, [{ href: "a", text: "" }]);
});

test("nofollow links are kept on request", () => {
  assert.equal(extractHtml(Buffer.from("<a href=a rel=nofollow>b</a>"), { followNofollow: true }).links.length, 1);
});
