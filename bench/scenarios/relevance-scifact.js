// SciFact (Wadden et al., Allen Institute for AI), in BEIR's test split: corpus.jsonl, queries.jsonl, qrels-test.tsv.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { escapeUTF8 } from "entities";
import { startNginx } from "../../test/real-servers/web-servers.js";
import { freshdexIn } from "../support/bench.js";
import { compareRelevance, ndcg } from "../support/relevance.js";
import { figure } from "../support/report.js";

export const title = "nDCG@10 on SciFact's abstracts served as pages, with whole sentences as queries";

const page = (head, body) => `<!doctype html><html lang="en"><meta charset="utf-8">${head}<body>${body}</body></html>`;

function writeSite(root, abstracts) {
  mkdirSync(root);
  for (const { _id, title, text } of abstracts) {
    const name = escapeUTF8(title);
    const body = `<main><h1>${name}</h1><p>${escapeUTF8(text)}</p></main>`;
    writeFileSync(join(root, `${_id}.html`), page(`<title>${name}</title>`, body));
  }
  const links = abstracts.map(({ _id }) => `<a href="${_id}.html">${_id}</a>`);
  writeFileSync(join(root, "index.html"), page("<title>Abstracts</title>", links.join("\n")));
}

export async function run({ scifact }) {
  if (!scifact) return figure("skipped", "name the data's folder with --scifact or FRESHDEX_SCIFACT");
  const lines = (file) => readFileSync(join(scifact, file), "utf8").trim().split(/\r?\n/);
  const records = (file) => lines(file).map((line) => JSON.parse(line));
  const judgements = lines("qrels-test.tsv").map((line) => line.split("\t"));
  const queries = records("queries.jsonl").flatMap(({ _id, text }) => {
    const answers = judgements.filter(([query]) => query === _id).map(([, abstract]) => `${abstract}.html`);
    return answers.length > 0 ? { query: text, answers } : [];
  });

  const folder = mkdtempSync(join(tmpdir(), "freshdex-bench-"));
  const root = join(folder, "site");
  writeSite(root, records("corpus.jsonl"));
  const server = await startNginx(root);
  try {
    const freshdex = freshdexIn(folder);
    await freshdex.run("crawl", server.url);
    await compareRelevance({ data: freshdex.data, root, siteUrl: server.url }, [
      { name: "nDCG@10", measure: ndcg, queries, least: 0.68 },
    ]);
  } finally {
    await server.close();
    rmSync(folder, { recursive: true });
  }
}
