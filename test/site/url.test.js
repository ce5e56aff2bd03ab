import assert from "node:assert/strict";
import { test } from "node:test";
import { normalizePattern, patternFinder } from "../../dist/site/pattern.js";
import { normalizeUrl, parseTypedUrl } from "../../dist/site/url.js";

test("spellings of one URL are stored as one", () => {
  for (const href of ["HTTP://Example.com:80/a/../~b/%c3%a5?#x", "//me:pw@example.com/%7Eb/å"]) {
    assert.equal(normalizeUrl(href, "http://example.com/"), "http://example.com/~b/%C3%A5");
  }
  assert.equal(normalizeUrl("javascript:alert(1)", "http://example.com/"), null);
});

test("a URL typed without its scheme is https, or http on this machine", () => {
  assert.equal(parseTypedUrl(" bücher.example/docs/ ", "URL"), "https://xn--bcher-kva.example/docs/");
  assert.equal(parseTypedUrl("localhost:3000", "URL"), "http://localhost:3000/");
  assert.throws(
    () => parseTypedUrl("https://me:secret@example.com/", "URL"),
    ({ message }) => !message.includes("secret"),
  );
});

test("a pattern matches the whole of path plus query, and * matches anything", () => {
  for (const [pattern, path, expected] of [
    ["/docs/*", "/docs/a/b?c", true],
    ["/docs", "/docs/a", false],
    ["*.pdf", "/a/b.pdf", true],
    ["*.pdf", "/a/bxpdf", false],
    ["*?*", "/a?b", true],
    ["*?*", "/ab", false],
    ["/a*a", "/a", false],
    ["/på/*", "/p%C3%A5/x", true],
  ]) {
    assert.equal(patternFinder([normalizePattern(pattern)])(path) !== undefined, expected, `${pattern} ${path}`);
  }
});
