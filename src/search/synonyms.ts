import { lexiconFor } from "./lexicon.js";
import { type Group, parseQuery, type Query } from "./query.js";
import { UNSPACED } from "./words.js";

const VARIANTS = 12;
const PARSED_PHRASES = 20_000;

const parsed = new Map<string, Query>();
const stemmed = new WeakMap<Group, Record<string, string>>();

/** Settings are read anew for each search, and may have thousands of phrases. */
export function parsePhrase(phrase: string): Query {
  if (parsed.size > PARSED_PHRASES) parsed.clear();
  const query = parsed.get(phrase) ?? parseQuery(`${phrase} `);
  parsed.set(phrase, query);
  return query;
}

/** Whether the query has the phrase from its group `at` on, in any inflection. */
export function hasPhraseAt({ wanted }: Query, at: number, phrase: Query, stemmings: string[]): boolean {
  return (
    phrase.wanted.length > 0 &&
    phrase.wanted.every((group, index) => {
      const typed = wanted[at + index];
      return typed && stemmings.some((stemming) => stemsOf(typed, stemming) === stemsOf(group, stemming));
    })
  );
}

function stemsOf(group: Group, stemming: string): string {
  const known = stemmed.get(group) ?? {};
  if (known[stemming] === undefined) {
    known[stemming] = group.words.map((word) => lexiconFor(stemming).word(word).term).join(" ");
    stemmed.set(group, known);
  }
  return known[stemming];
}

/** The other ways to put the query. A synonym of several words is searched for as a phrase. */
export function variantsOf(query: Query, synonyms: string[][], stemmings: string[]): Query[] {
  if (synonyms.length === 0) return [];
  const sets = synonyms.map((members) => members.map(parsePhrase).filter(({ wanted }) => wanted.length > 0));
  let heads: Query["wanted"][] = [[]];
  for (let at = 0; at < query.wanted.length; ) {
    const found = sets.flatMap((set) =>
      set
        .filter((member) => hasPhraseAt(query, at, member, stemmings))
        .filter(({ wanted }) => !query.wanted.slice(at, at + wanted.length).some((group) => group.quoted))
        .map((member) => ({ groups: member.wanted.length, others: set.filter((other) => other !== member) })),
    );
    const groups = Math.max(1, ...found.map((each) => each.groups));
    const others = found.flatMap((each) => (each.groups === groups ? each.others : []));
    const ways = [query.wanted.slice(at, at + groups), ...others.map(asPhrase)];
    heads = ways.flatMap((way) => heads.map((head) => [...head, ...way])).slice(0, VARIANTS);
    at += groups;
  }
  const formOf = (raw: string) => lexiconFor(stemmings[0] as string).word(raw).form;
  return heads.slice(1).map((wanted) => ({
    ...query,
    wanted,
    name: wanted.flatMap(({ words }) => words.map(formOf)),
    unfinished: false,
  }));
}

function asPhrase({ wanted }: Query): Query["wanted"] {
  const words = wanted.flatMap((group) => group.words);
  return words.some((word) => UNSPACED.test(word)) ? wanted : [{ words, quoted: false }];
}
