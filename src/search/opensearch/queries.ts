// Clauses in the words of OpenSearch, and of PostgreSQL for in-links.
import type { Clause } from "../engine.js";
import { EVERY_PAGE_KEY } from "../keys.js";
import { ofSite } from "./schema.js";

export type Query = { bool?: Record<string, Query[]> } & Record<string, unknown>;
type Leaf = string | Extract<Clause, { phrase: string[] }>;

const WEIGHTS = { text: 1, extra: 0.5 };
const KEY = /^[\^~=]/;
const FIELDS = ["text", "extra"] as const;
/** OpenSearch takes 1,024 clauses in all: room for a match and a boost, each with its exceptions, and for scoring. */
const LISTED_CLAUSES = 200;
const SCORED_LEAVES = 64;

const isTerm = (clause: Clause): clause is string => typeof clause === "string";

function inEachField(siteId: number, leaf: Leaf): Query[] {
  const { phrase, field } = isTerm(leaf) ? { phrase: [leaf], field: undefined } : leaf;
  const query = phrase.map((term) => ofSite(siteId, term)).join(" ");
  // Keys stand nowhere else.
  const only = field ?? (KEY.test(phrase[0] ?? "") ? "extra" : undefined);
  return (only ? [only] : FIELDS).map((each) =>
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

const sizeOf = (queries: Query[]): number =>
  queries.reduce((sum, { bool }) => sum + (bool ? sizeOf(Object.values(bool).flat()) : 1), 0);

/** The same query in few enough clauses: the largest parts of a long one are run first, and stand in it as ids. */
export async function fitted(query: Query, idsOf: (part: Query) => Promise<number[]>): Promise<Query> {
  if (!query.bool || sizeOf([query]) <= LISTED_CLAUSES) return query;
  const bool: Record<string, Query[]> = {};
  for (const [occurrence, parts] of Object.entries(query.bool)) {
    const left = await Promise.all(parts.map((part) => fitted(part, idsOf)));
    left.sort((a, b) => sizeOf([b]) - sizeOf([a]));
    while (sizeOf(left) > LISTED_CLAUSES) {
      const fitting = left.findIndex((_, at) => sizeOf(left.slice(0, at + 1)) > LISTED_CLAUSES);
      const group = left.splice(0, Math.max(1, fitting));
      left.push({ terms: { id: await idsOf({ bool: { [occurrence === "filter" ? "filter" : "should"]: group } }) } });
    }
    bool[occurrence] = left;
  }
  return { bool };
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
