// Scores main-text extraction on saved articles from scrapinghub/article-extraction-benchmark.
// Usage: node bench/articles.js FOLDER [--pages], where FOLDER holds ground-truth.json and html/ID.html.gz.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { gunzipSync } from "node:zlib";
import { extractHtml } from "../dist/extract/html/index.js";

const WINDOW_TOKENS = 4;

function windowsOf(text) {
  const tokens = text.match(/[\p{L}\p{N}_]+/gu) ?? [];
  const count = tokens.length === 0 ? 0 : Math.max(1, tokens.length - WINDOW_TOKENS + 1);
  return Array.from({ length: count }, (_, start) => tokens.slice(start, start + WINDOW_TOKENS).join(" "));
}

function score(expected, found) {
  const unmatched = new Map();
  for (const window of expected) unmatched.set(window, (unmatched.get(window) ?? 0) + 1);
  let matched = 0;
  for (const window of found) {
    if (!unmatched.get(window)) continue;
    unmatched.set(window, unmatched.get(window) - 1);
    matched++;
  }
  return { precision: matched / (found.length || 1), recall: matched / (expected.length || 1) };
}

const { values, positionals } = parseArgs({ options: { pages: { type: "boolean" } }, allowPositionals: true });
const [folder] = positionals;
if (!folder) {
  console.error("Usage: node bench/articles.js FOLDER [--pages]");
  process.exit(2);
}

const truth = JSON.parse(readFileSync(join(folder, "ground-truth.json"), "utf8"));
const pages = Object.entries(truth).map(([id, { articleBody }]) => {
  const bytes = gunzipSync(readFileSync(join(folder, "html", `${id}.html.gz`)));
  // The pages were saved as UTF-8, whatever their own meta tags say.
  const { blocks } = extractHtml(bytes, { contentType: "text/html; charset=utf-8" }).content;
  return { id, ...score(windowsOf(articleBody), windowsOf(blocks.map((block) => block.text).join("\n"))) };
});

const format = ({ precision, recall }) => `precision ${precision.toFixed(3)}  recall ${recall.toFixed(3)}`;
const mean = (name) => pages.reduce((sum, page) => sum + page[name], 0) / pages.length;
if (values.pages) for (const page of pages) console.log(`${page.id}  ${format(page)}`);
const [precision, recall] = [mean("precision"), mean("recall")];
const f1 = (2 * precision * recall) / (precision + recall);
console.log(`${pages.length} pages  ${format({ precision, recall })}  F1 ${f1.toFixed(3)}`);
