import type { Clause } from "./engine.js";

export const unique = <Value>(values: Value[]): Value[] => [...new Set(values)];

export function any(clauses: Clause[]): Clause {
  return clauses.length === 1 ? (clauses[0] as Clause) : { any: clauses };
}

/** Drops repeats, each of which the engine would read and score anew. */
export function all(clauses: Clause[]): Clause {
  const distinct = [...new Map(clauses.map((clause) => [JSON.stringify(clause), clause])).values()];
  return distinct.length === 1 ? (distinct[0] as Clause) : { all: distinct };
}

export function without(keep: Clause, unwanted: Clause[]): Clause {
  return unwanted.length > 0 ? { keep, without: any(unwanted) } : keep;
}
