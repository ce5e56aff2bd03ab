import { findProgram } from "../../test/support/programs.js";
import { figure } from "./report.js";
import {
  exportedPages,
  freshdexSearcher,
  fts5Searcher,
  meilisearchSearcher,
  openSearchSearcher,
  pagefindSearcher,
  withSearcher,
} from "./searchers.js";

export const reciprocalRank = (found, answers) =>
  1 / (found.findIndex((path) => answers.includes(path)) + 1 || Infinity);

/** With answers that are all equally right. */
export function ndcg(found, answers) {
  const gain = (paths) =>
    paths.reduce((sum, path, at) => sum + (answers.includes(path) ? 1 / Math.log2(at + 2) : 0), 0);
  return gain(found) / gain(answers.slice(0, 10));
}

/**
 * Scores Freshdex and every peer on a crawled site, one at a time. A set is `{ name, measure, least, misspelt,
 * queries: [{ query, answers }] }`: answers are paths from `siteUrl`, and `least` is Freshdex's target, if it has one.
 */
export async function compareRelevance({ data, root, siteUrl }, sets) {
  const pages = await exportedPages(data);
  const engines = {
    Freshdex: () => freshdexSearcher(data),
    Pagefind: () => pagefindSearcher(root, siteUrl),
    "plain FTS5": () => fts5Searcher(pages),
    ...(findProgram("micromamba") && {
      Meilisearch: () => meilisearchSearcher(pages),
      OpenSearch: () => openSearchSearcher(pages),
    }),
  };
  figure("pages, queries", `${pages.length}, ${sets[0].queries.length}`);
  if (!engines.Meilisearch) figure("Meilisearch, OpenSearch", "skipped: they are installed with micromamba");
  for (const [engine, start] of Object.entries(engines)) {
    await withSearcher(start(), async (search) => {
      for (const { name, measure, least, misspelt, queries } of sets) {
        let sum = 0;
        for (const { query, answers } of queries) {
          const found = (await search(query, { misspelt })).map((url) => url.slice(siteUrl.length));
          sum += measure(found, answers);
        }
        const score = sum / queries.length;
        const target = engine === "Freshdex" && least && { text: `at least ${least}`, met: score >= least };
        figure(`${engine}, ${name}`, score.toFixed(3), target);
      }
    });
  }
}
