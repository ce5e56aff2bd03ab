import { rmSync } from "node:fs";
import { join } from "node:path";
import { indexTerms } from "../support/index-terms.js";
import { seededRandom } from "../support/random.js";
import { compareRelevance, reciprocalRank } from "../support/relevance.js";
import { figure } from "../support/report.js";

export const title = "MRR@10 on the terms of the manual's own index, as written and with two letters swapped";
export const sites = ["postgresql", "python"];

const TERMS = 400;

/** Swaps two different neighbours, after the first letter, in the longest word that has at least five. */
function misspell(query, random) {
  const [word] = (query.match(/[a-z]{5,}/gi) ?? []).sort((a, b) => b.length - a.length);
  const places = [...(word ?? "")].flatMap((letter, at) => (at > 1 && letter !== word[at - 1] ? at : []));
  if (places.length === 0) return query;
  const at = places[random(places.length)];
  return query.replace(word, word.slice(0, at - 1) + word[at] + word[at - 1] + word.slice(at + 1));
}

export async function run({ freshdex, copySite, serve }) {
  const root = copySite();
  const index = indexTerms(root);
  if (!index) return figure("skipped", "this site has no index of terms");
  for (const file of index.files) rmSync(join(root, file));
  const { url, startUrl } = await serve(root);
  await freshdex.run("crawl", startUrl);

  const queries = Array.from(
    { length: TERMS },
    (_, at) => index.queries[Math.floor((at * index.queries.length) / TERMS)],
  );
  const random = seededRandom();
  const swapped = queries.map(({ query, answers }) => ({ query: misspell(query, random), answers }));
  const hasTargets = index.generator === "DocBook";
  await compareRelevance({ data: freshdex.data, root, siteUrl: url }, [
    { name: "as written", measure: reciprocalRank, queries, least: hasTargets && 0.88 },
    { name: "swapped", measure: reciprocalRank, queries: swapped, least: hasTargets && 0.85, misspelt: true },
  ]);
}
