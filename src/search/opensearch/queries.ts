// Clauses in the words of OpenSearch, and of PostgreSQL for in-links.
import type { Clause } from "../engine.js";
import { EVERY_PAGE_KEY } from "../keys.js";
import { ofSite } from "./schema.js";

export type Query = object;
type Leaf = string | Extract<Clause, { phrase: string[] }>;

const WEIGHTS = { text: 1, extra: 0.5 };
const FIELDS = ["text", "extra"] as const;
/** OpenSearch takes 1,024 clauses in all. */
const SCORED_LEAVES = 64;

const isTerm = (clause: Clause): clause is string => typeof clause === "string";

function inEachField(siteId: number, leaf: Leaf): Query[] {
  const { phrase, field } = isTerm(leaf) ? { phrase: [leaf], field: undefined } : leaf;
  const query = phrase.map((term) => ofSite(siteId, term)).join(" ");
  return (field ? [field] : FIELDS).map((each) =>
    phrase.length === 1
      ? { term: { [each]: { value: query, boost: WEIGHTS[each] } } }
      : { match_phrase: { [each]: { query, boost: WEIGHTS[each] } } },
  );
}

export function matching(siteId: number, clause: Clause): Query {
  const each = (clauses: Clause[]) => clauses.map((part) => matching(siteId, part));
  if (isTerm(clause) || "phrase" in clause) return { bool: { should: inEachField(siteId, clause) } };
  if ("all" in clause) return { bool: { filter: each(clause.all) } };
  if ("keep" in clause) return { bool: { filter: each([clause.keep]), must_not: each([clause.without]) } };
  const terms = clause.any.filter(isTerm).map((term) => ofSite(siteId, term));
  if (terms.length <= 2) return { bool: { should: each(clause.any) } };
  // A list of terms counts as one clause, however long.
  const lists = FIELDS.map((field) => ({ terms: { [field]: terms } }));
  return { bool: { should: [...lists, ...each(clause.any.filter((part) => !isTerm(part)))] } };
}

function leavesOf(clause: Clause): Leaf[] {
  if (isTerm(clause) || "phrase" in clause) return [clause];
  return "keep" in clause ? leavesOf(clause.keep) : ("all" in clause ? clause.all : clause.any).flatMap(leavesOf);
}

/** The parts of a page's BM25 score. The keys of filters add nothing to it. */
export function scoring(siteId: number, clause: Clause): Query[] {
  return leavesOf(clause)
    .filter((leaf) => !isTerm(leaf) || leaf[0] !== EVERY_PAGE_KEY[0])
    .slice(0, SCORED_LEAVES)
    .flatMap((leaf) => inEachField(siteId, leaf));
}

/** A condition on `search_inlinks`, whose parameters are added to `values`. In-link terms have no order. */
export function inlinksMatching(siteId: number, clause: Clause, values: string[]): string {
  const joined = (clauses: Clause[], operator: string) =>
    `(${clauses.map((part) => inlinksMatching(siteId, part, values)).join(` ${operator} `)})`;
  if (isTerm(clause)) {
    values.push(ofSite(siteId, clause));
    return "terms @> ARRAY[?]";
  }
  if ("keep" in clause) return joined([clause.keep, clause.without], "AND NOT");
  return "any" in clause ? joined(clause.any, "OR") : joined("all" in clause ? clause.all : clause.phrase, "AND");
}
