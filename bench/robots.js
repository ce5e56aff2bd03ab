// Runs the robots.txt parser against google/robotstxt-spec-test (Apache-2.0), converted to robots/cases.json.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseRobots } from "../dist/fetch/robots.js";

const dataFolder = process.argv[2];
if (!dataFolder) {
  console.error("usage: node bench/robots.js DATA_FOLDER (the folder that holds robots/cases.json)");
  process.exit(2);
}

let passed = 0;
let total = 0;
for (const { id, robotsTxtBase64, checks } of JSON.parse(readFileSync(join(dataFolder, "robots/cases.json"), "utf8"))) {
  for (const { url, userAgent, allowed, googleSpecific, plainRfcDiffers } of checks) {
    if (googleSpecific || plainRfcDiffers) continue;
    total++;
    const rule = parseRobots(Buffer.from(robotsTxtBase64, "base64"), userAgent).disallows(new URL(url).href);
    if ((rule === null) === allowed) passed++;
    else console.log(`${id}: ${userAgent} should be ${allowed ? "allowed" : "refused"} ${url}`);
  }
}
console.log(`robots.txt: ${passed} of ${total} checks pass`);
process.exitCode = passed === total ? 0 : 1;
