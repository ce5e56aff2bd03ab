import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { loadConfig } from "../../dist/site/config.js";
import { scratch } from "../support/site.js";

function load(content) {
  const file = join(scratch(), "freshdex.yaml");
  writeFileSync(file, content);
  return loadConfig(file);
}

const CLEAN = 'sites:\n  - name: docs\n    startUrls: [https://example.com/å/]\n    exclude: ["/a/*"]\n    depth: 3\n';

test("a settings file reads the same however it was saved or typed", async () => {
  const expected = await load(CLEAN);
  assert.deepEqual(expected.sites[0].startUrls, ["https://example.com/%C3%A5/"]);
  for (const variant of [
    `\ufeff${CLEAN}`,
    CLEAN.replaceAll("\n", "  \r\n\r\n"),
    Buffer.from(`\ufeff${CLEAN}`, "utf16le"),
    CLEAN.replace("[https://example.com/å/]", "Example.com/å/#top"),
    CLEAN.replace("3", '"3"').replace('["/a/*"]', "https://example.com/a/*"),
    `${CLEAN}    include:\n`,
    `\`\`\`yaml\r${CLEAN.replaceAll("\n", "\r").replaceAll(" ", "\u00a0")}\`\`\``,
  ]) {
    assert.deepEqual(await load(variant), expected);
  }
});

test("a mistake is named by its field, with the fix", async () => {
  for (const [content, message] of [
    [CLEAN.replace("startUrls", "startUrl"), /sites\[0\]\.startUrl: there is no such setting.*startUrls/],
    [CLEAN.replace("3", "-1"), /sites\[0\]\.depth: must be a whole number/],
    [CLEAN.replace("https", "ftp"), /sites\[0\]\.startUrls\[0\]: .*not a web address/],
    [CLEAN.replace("docs", `\${NOT_SET_ANYWHERE}`), /sites\[0\]\.name: .*NOT_SET_ANYWHERE is not set/],
    [CLEAN + CLEAN.slice(7), /sites\[1\]\.name: another site/],
    [CLEAN.replace("    depth", "\tdepth"), /line 5/],
    ["name: docs", /name: there is no such setting/],
  ]) {
    await assert.rejects(load(content), { name: "UsageError", message });
  }
});
