import assert from "node:assert/strict";
import { test } from "node:test";
import { decodeText } from "../../dist/extract/decode.js";

const latin1 = (text) => Buffer.from(text, "latin1");

test("an undeclared page is read as UTF-8 or Windows-1252, whichever it is", () => {
  const padding = " ".repeat(5000);
  assert.equal(decodeText(Buffer.from(`${padding}café €`)), `${padding}café €`);
  assert.equal(decodeText(latin1("caf\xe9 \x80")), "café €");
});

test("a BOM outranks the header, which outranks meta", () => {
  assert.equal(decodeText(Buffer.from("\ufeffé", "utf16le"), "text/html; charset=utf-8"), "é");
  assert.match(decodeText(latin1("<meta charset=utf-8>\xe4"), 'text/html; Charset="windows-1251"'), /д$/);
});

test("an unknown label in the header falls through to meta", () => {
  assert.match(decodeText(latin1("<meta charset=shift_jis>\x93\xfa"), "text/html; charset=bogus"), /日$/);
});
