// Runs the sitemap parser against the test files of crawler-commons (Apache-2.0), listed in sitemaps/expected.json.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { gzipSync } from "node:zlib";
import { parseSitemap } from "../dist/extract/sitemap.js";
import { parseLastmod } from "../dist/extract/sitemap-date.js";

const dataFolder = process.argv[2];
if (!dataFolder) {
  console.error("usage: node bench/sitemaps.js DATA_FOLDER (the folder that holds sitemaps/expected.json)");
  process.exit(2);
}

const KINDS = { urlset: "pages", text: "pages", index: "index", rss: "feed", atom: "feed" };
const read = (file) => readFileSync(join(dataFolder, "sitemaps", file));
const timeOf = (utc) => utc && Date.parse(utc);
const { files, dates } = JSON.parse(read("expected.json"));

function matches(name, actual, expected) {
  if (isDeepStrictEqual(actual, expected)) return true;
  console.log(`${name}: expected ${JSON.stringify(expected)}, got ${JSON.stringify(actual)}`);
  process.exitCode = 1;
  return false;
}

let goodFiles = 0;
for (const { file, sitemapUrl, kind, urls, lastmod } of files) {
  const { kind: found, entries } = await parseSitemap(read(file), sitemapUrl);
  const actual = [found, entries.map((entry) => entry.url), lastmod && entries.map((entry) => entry.lastmod)];
  if (matches(file, actual, [KINDS[kind], urls, lastmod?.map(timeOf)])) goodFiles++;
}
const goodDates = dates.filter(({ input, utc }) => matches(input, parseLastmod(input).lastmod, timeOf(utc))).length;
console.log(`sitemaps: ${goodFiles} of ${files.length} files and ${goodDates} of ${dates.length} dates pass`);

const entry = (_, n) => `<url><loc>https://example.com/news/${n}</loc><lastmod>2024-05-06T07:08:09Z</lastmod></url>\n`;
const full = gzipSync(`<urlset>${Array.from({ length: 50_000 }, entry).join("")}</urlset>`);
const before = process.cpuUsage();
const { entries } = await parseSitemap(full, "https://example.com/sitemap.xml.gz");
const { user, system } = process.cpuUsage(before);
console.log(`a gzipped sitemap of ${entries.length} URLs: ${Math.round((user + system) / 1000)} ms of CPU`);
