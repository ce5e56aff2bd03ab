import { FOLDER, sectionOf, splitTag } from "./attributes.js";
import type { Engine } from "./engine.js";
import { filtered } from "./filters.js";
import type { Match } from "./matcher.js";
import type { FacetValue, Filters } from "./types.js";

const VALUES = 100;

/** By name, then by value in lower case, since filters ignore case. */
type Counts = Map<string, Map<string, FacetValue>>;

async function countValues(engine: Engine, matches: Match[], filters: Filters, except?: string): Promise<Counts> {
  const counts: Counts = new Map();
  const add = (name: string, value: string | undefined, count: number) => {
    if (value === undefined || count === 0) return;
    const values = counts.get(name) ?? new Map<string, FacetValue>();
    const key = name === "site" ? value : value.toLowerCase();
    const known = values.get(key) ?? { value, count: 0 };
    counts.set(name, values.set(key, { value: known.value < value ? known.value : value, count: known.count + count }));
  };
  for (const { site, plan } of matches) {
    const { total, tags } = await engine.tally(site.id, filtered(plan.match, filters, site, except));
    add("site", site.name, total);
    for (const [tag, count] of tags) {
      const [name, value] = splitTag(tag);
      if (name === FOLDER) add("section", sectionOf(value, site.folder ?? "/"), count);
      else add(name, value, count);
    }
  }
  return counts;
}

/** Each filter is counted as if it were not applied, so that its other values can be offered. */
export async function countFacets(
  engine: Engine,
  matches: Match[],
  filters: Filters,
  asked: string[],
): Promise<Record<string, FacetValue[]>> {
  const applied = Object.keys(filters);
  const needsAll = asked.some((name) => !applied.includes(name));
  const underAll: Counts = needsAll ? await countValues(engine, matches, filters) : new Map();
  const names = asked.flatMap((name) => (name === "*" ? [...underAll.keys(), ...applied].sort() : name));
  const facets: [string, FacetValue[]][] = [];
  for (const name of new Set(names)) {
    const counts = applied.includes(name) ? await countValues(engine, matches, filters, name) : underAll;
    const values = [...(counts.get(name)?.values() ?? [])];
    facets.push([name, values.sort((a, b) => b.count - a.count || (a.value < b.value ? -1 : 1)).slice(0, VALUES)]);
  }
  return Object.fromEntries(facets);
}
