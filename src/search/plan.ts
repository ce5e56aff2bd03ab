import { all, any, unique } from "./clauses.js";
import type { Boost, Clause, Retrieval } from "./engine.js";
import { EVERY_PAGE_KEY, nameKey, OUTLINE_SIGN, TITLE_SIGN } from "./keys.js";
import { lexiconFor } from "./lexicon.js";

/** A word of the query, as one site's index knows it. */
export interface QueryWord {
  form: string;
  /** Any of these is the word: its stem in each of the site's languages, or its completions. Empty if no page has it. */
  terms: string[];
  /** Its pieces, which may stand inside a longer identifier. */
  parts: string[];
  inlinkTerms: string[];
  /** How many pages have it. Infinite for a word that only holds a question together. */
  pages: number;
}

/** What pages are ranked by. */
export interface Wording {
  words: QueryWord[];
  /** The words of the title that would win. */
  name: string[];
  qualified?: boolean;
}

/** How one site is asked. */
export interface Plan extends Omit<Retrieval, "limit">, Wording {}

export interface KnownGroup {
  words: QueryWord[];
  quoted: boolean;
}

/** A query of this many words is a question: its best answer may lack some of them. */
export const QUESTION_WORDS = 4;
const FILLERS = new Set(
  `a an and are as at be by can could did do does for from how i in is it me my of on or should that the there this to
   was we what when where which who why will with would you`.split(/\s+/),
);
const SPELLINGS = 128;
const EFFORT_PAGES = 400;
const PARTIAL_EFFORT_PAGES = 6_000;
const PARTIAL_WORDS = 24;

export const EVERY_PAGE: Plan = { match: EVERY_PAGE_KEY, boosts: [], effort: 0, words: [], name: [] };

/** The word's stem in each of the site's languages, with its accents and without. */
export function termsOf(raw: string, stemmings: string[]): string[] {
  return unique(
    stemmings.map(lexiconFor).flatMap((lexicon) => {
      const { term, form } = lexicon.word(raw);
      return [term, lexicon.word(form).term || term];
    }),
  );
}

/** An identifier as its pieces, for pages that have it only inside a longer one. */
export function inPieces(word: QueryWord): QueryWord[] {
  if (word.parts.length < 2) return [word];
  return word.parts.map((part) => ({ form: part, terms: [part], parts: [], inlinkTerms: [], pages: word.pages }));
}

/** The ways to pick one term for each word, up to a bound. */
function spellings(words: QueryWord[]): string[][] {
  return words.reduce<string[][]>(
    (heads, word) => heads.flatMap((head) => word.terms.map((term) => [...head, term])).slice(0, SPELLINGS),
    [[]],
  );
}

/** Undefined when no page can have the group. */
export function groupClause({ words, quoted }: KnownGroup): Clause | undefined {
  const ways: Clause[] = spellings(words).map((phrase) => (phrase.length > 1 ? { phrase } : (phrase[0] as string)));
  const parts = words.length === 1 && !quoted ? words[0]?.parts : undefined;
  if (parts && parts.length > 1) ways.push({ phrase: parts, field: "extra" });
  return ways.length > 0 ? any(ways) : undefined;
}

function boostsFor(words: QueryWord[], name: string[]): Boost[] {
  if (name.length === 0 || words.some((word) => word.terms.length === 0)) return [];
  const each = (termsOf: (word: QueryWord) => string[]) => all(words.map((word) => any(termsOf(word))));
  return [
    { on: "page", weight: 2, clause: nameKey(name) },
    { on: "page", weight: 0.5, clause: any(unique(name).map((form) => nameKey([form]))) },
    { on: "page", weight: 0.4, clause: each((word) => word.terms.map((term) => TITLE_SIGN + term)) },
    { on: "page", weight: 0.4, clause: each((word) => word.terms.map((term) => OUTLINE_SIGN + term)) },
    { on: "inlinks", weight: 0.3, clause: each((word) => word.inlinkTerms) },
  ];
}

export const lastWordOf = (groups: KnownGroup[]) => groups.at(-1)?.words.at(-1) as QueryWord;

export function endingIn(groups: KnownGroup[], word: QueryWord): KnownGroup[] {
  const last = groups.at(-1) as KnownGroup;
  return groups.with(-1, { ...last, words: last.words.with(-1, word) });
}

export function isFiller({ words, quoted }: KnownGroup): boolean {
  return !quoted && words.length === 1 && FILLERS.has(words[0]?.form ?? "");
}

export function everyWord(groups: KnownGroup[], name: string[]): Plan | undefined {
  const telling = groups.filter((group) => !isFiller(group));
  const required = groups.length >= QUESTION_WORDS && telling.length > 0 ? telling : groups;
  const clauses = required.map(groupClause).filter((clause) => clause !== undefined);
  if (clauses.length < required.length) return undefined;
  return {
    match: all(clauses),
    boosts: boostsFor(
      required.flatMap((group) => group.words),
      name,
    ),
    effort: EFFORT_PAGES,
    words: groups.flatMap((group) =>
      group.words.flatMap((word) => {
        if (!required.includes(group)) return { ...word, pages: Number.POSITIVE_INFINITY };
        return word.terms.length > 0 ? word : inPieces(word);
      }),
    ),
    name,
  };
}

/** Pages with any of the rarer words, and with every quoted phrase. */
export function someWords(groups: KnownGroup[], name: string[], sitePages: number): Plan | undefined {
  const quoted = groups.filter((group) => group.quoted).map(groupClause);
  const required = quoted.filter((clause) => clause !== undefined);
  const words = groups.filter((group) => !isFiller(group)).flatMap((group) => group.words);
  const rarest = words.filter((word) => word.pages > 0).sort((a, b) => a.pages - b.pages);
  let pages = 0;
  const chosen = rarest.slice(0, PARTIAL_WORDS).filter((word, index) => {
    pages += Math.min(word.pages, sitePages);
    return index === 0 || pages <= PARTIAL_EFFORT_PAGES;
  });
  if (chosen.length === 0 || required.length < quoted.length) return undefined;
  const match = all([...required, any(unique(chosen.flatMap((word) => word.terms)))]);
  return { match, boosts: [], effort: PARTIAL_EFFORT_PAGES, words, name };
}
