import assert from "node:assert/strict";
import { test } from "node:test";
import { parseRobotsHeader } from "../../dist/extract/directives.js";
import { extract } from "./page.js";

for (const [header, noindex, nofollow] of [
  [undefined, false, false],
  ["all", false, false],
  ["NoIndex", true, false],
  ["none", true, true],
  ["noindex nofollow", true, true],
  ["noindex\nnofollow", true, true],
  ["max-image-preview:none", false, false],
  ["max-image-preview: none, nofollow", false, true],
  ["googlebot: noindex, nofollow", false, false],
  ["googlebot: noindex\nnofollow", false, true],
  ["otherbot: nofollow, Freshdex: noindex", true, false],
  ["freshdex: max-image-preview: none", false, false],
  ["unavailable_after: Friday, 25-Jun-2100 15:00:00 PST, noindex", true, false],
  ["unavailable_after: Fri, Jun 25 2100 15:00:00 GMT, noindex", true, false],
]) {
  test(`X-Robots-Tag ${JSON.stringify(header)} gives noindex ${noindex}, nofollow ${nofollow}`, () => {
    assert.deepEqual(parseRobotsHeader(header), { noindex, nofollow });
  });
}

test("robots meta tags accumulate, and those for other crawlers do not count", () => {
  const both = extract('<meta name=ROBOTS content="NOINDEX"><meta name=freshdex content=nofollow>');
  assert.deepEqual([both.noindex, both.nofollow], [true, true]);
  const other = extract("<meta name=googlebot content=none>");
  assert.deepEqual([other.noindex, other.nofollow], [false, false]);
});
