import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { formatHttpDate, parseHttpDate } from "../../dist/fetch/http-date.js";

test("all three formats are read as UTC", () => {
  for (const date of ["Mon, 03 Feb 2025 07:05:09 GMT", "Monday, 03-Feb-25 07:05:09 GMT", "Mon Feb  3 07:05:09 2025"]) {
    assert.equal(parseHttpDate(date), Date.UTC(2025, 1, 3, 7, 5, 9));
  }
});

test("a two-digit year over 50 years ahead is in the past", () => {
  assert.equal(parseHttpDate("Sunday, 06-Nov-94 08:49:37 GMT"), Date.UTC(1994, 10, 6, 8, 49, 37));
});

test("anything else is no date", () => {
  const valid = "Mon, 03 Feb 2025 07:05:09 GMT";
  const altered = [
    valid.replace("03", "30"),
    valid.replace("03", "00"),
    valid.replace("07", "24"),
    `${valid}, ${valid}`,
  ];
  for (const date of [undefined, "", "0", "-1", "2025-02-03", valid.replace("GMT", "EST"), ...altered]) {
    assert.equal(parseHttpDate(date), undefined, date);
  }
});

test("a formatted date reads back, floored to the second", () => {
  fc.assert(
    fc.property(fc.integer({ min: 0, max: 2 ** 43 }), (ms) => parseHttpDate(formatHttpDate(ms)) === ms - (ms % 1000)),
  );
});
