import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { packIds, unpackIds } from "../../dist/freshness/packed-ids.js";
import { conditionalHeaders, refreshedValidators, validatorsOf } from "../../dist/freshness/validators.js";

const at = (second) => new Date(second * 1000).toUTCString();
const ask = (headers) => conditionalHeaders(validatorsOf(headers));

test("the server's own strings are echoed", () => {
  const modified = "Monday, 03-Feb-25 07:05:09 GMT";
  assert.deepEqual(ask({ etag: 'W/"x"', "last-modified": modified, date: at(2e9) }), {
    "if-none-match": 'W/"x"',
    "if-modified-since": modified,
  });
  assert.equal(ask({ "last-modified": "0" }), null);
});

test("Apache's compressed ETag is sent with and without its suffix", () => {
  assert.deepEqual(ask({ etag: '"a-b-gzip"' }), { "if-none-match": '"a-b-gzip", "a-b"' });
});

test("a date from the response's own second, or the future, is not trusted, nor an ETag made from it", () => {
  assert.deepEqual(ask({ etag: '"3e8-5"', "last-modified": at(1000), date: at(1000) }), {
    "if-modified-since": at(999),
  });
  assert.deepEqual(ask({ etag: '"hash"', "last-modified": at(5000), date: at(1000) }), {
    "if-none-match": '"hash"',
    "if-modified-since": at(999),
  });
});

test("a 304 replaces only the validators that it carries", () => {
  const stored = validatorsOf({ etag: '"a"', "last-modified": at(10), date: at(20) });
  assert.deepEqual(refreshedValidators(stored, { date: at(30) }), stored);
  assert.deepEqual(refreshedValidators(stored, { etag: '"b"' }), { ...stored, etag: '"b"' });
});

test("packed ids come back as they went in", () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: 2 ** 30 })), (ids) =>
      assert.deepEqual(unpackIds(packIds(ids)), ids),
    ),
  );
});
