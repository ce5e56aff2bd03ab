import { all, any, unique, without } from "./clauses.js";
import type { Boost, Clause, Engine, Retrieval, SiteStatistics } from "./engine.js";
import { EVERY_PAGE_KEY, NO_PAGE_KEY, nameKey, OUTLINE_SIGN, TITLE_SIGN } from "./keys.js";
import { lexiconFor } from "./lexicon.js";
import type { Group, Query } from "./query.js";
import { DEFAULT_STEMMING } from "./stemmers.js";
import { UNSPACED } from "./words.js";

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

/** How one site is asked, and the words that rank its answers. */
export interface Plan extends Omit<Retrieval, "limit"> {
  words: QueryWord[];
  /** The words of the title that would win. */
  name: string[];
}

interface KnownGroup {
  words: QueryWord[];
  quoted: boolean;
}

/** A query of this many words is a question: its best answer may lack some of them. */
const QUESTION_WORDS = 4;
const FILLERS = new Set(
  `a an and are as at be by can could did do does for from how i in is it me my of on or should that the there this to
   was we what when where which who why will with would you`.split(/\s+/),
);
export const COMPLETIONS = 8;
/** Tried when none of the commonest completions goes with the other words. */
export const MORE_COMPLETIONS = 100;
/** How many completions are weighed against the other words, for suggestions. */
const ENDINGS = 40;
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
function groupClause({ words, quoted }: KnownGroup): Clause | undefined {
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

/** Turns a query into plans for one site, strict and lenient. */
export class Planner {
  readonly #engine: Engine;
  readonly #siteId: number;
  readonly #statistics: SiteStatistics;
  readonly #query: Query;
  #known: Promise<{ wanted: KnownGroup[]; unwanted: Clause[] }> | undefined;
  #completions: Promise<string[]> | undefined;
  #onlyBegun = false;

  constructor(engine: Engine, siteId: number, statistics: SiteStatistics, query: Query) {
    this.#engine = engine;
    this.#siteId = siteId;
    this.#statistics = statistics;
    this.#query = query;
  }

  /** Pages with the words as typed. Like each of the plans, undefined where this site can have no match. */
  async exact(): Promise<Plan | undefined> {
    const { wanted } = await this.#groups();
    this.#onlyBegun = this.#query.unfinished && (await this.#isOnlyAPiece(lastWordOf(wanted)));
    return this.#onlyBegun ? undefined : this.#excluding(everyWord(wanted, this.#query.name));
  }

  /** Pages with one of the last word's commonest completions. To be asked after `exact`. */
  async completed(limit: number): Promise<Plan | undefined> {
    const { wanted } = await this.#groups();
    const completions = (await this.#completionsOfLast()).slice(0, limit);
    const typed = lastWordOf(wanted);
    const word = await this.#completed(typed, completions);
    const isNew = word.terms.length > typed.terms.length || this.#onlyBegun;
    if (!isNew || (limit > COMPLETIONS && completions.length <= COMPLETIONS)) return undefined;
    return this.#excluding(everyWord(endingIn(wanted, word), this.#query.name.with(-1, word.form)));
  }

  /** Pages with some of the words of a question. */
  async partial(): Promise<Plan | undefined> {
    const { wanted } = await this.#groups();
    if (wanted.length < QUESTION_WORDS) return undefined;
    return this.#excluding(someWords(wanted, this.#query.name, this.#statistics.pages));
  }

  /** For each completion of the last word: the pages that have it with the others, and straight after the one before. */
  async endings(): Promise<{ term: string; anywhere: Clause; adjacent?: Clause }[]> {
    const { wanted } = await this.#groups();
    const before = wanted.flatMap((group) => group.words).at(-2)?.terms ?? [];
    const endings = [];
    for (const term of (await this.#completionsOfLast()).slice(0, ENDINGS)) {
      const word = { ...lastWordOf(wanted), terms: [term], parts: [] };
      const plan = await this.#excluding(everyWord(endingIn(wanted, word), []));
      if (!plan) continue;
      const pairs = before.map((first) => ({ phrase: [first, term] }));
      endings.push({
        term,
        anywhere: plan.match,
        ...(pairs.length > 0 && { adjacent: all([plan.match, any(pairs)]) }),
      });
    }
    return endings;
  }

  /** The words, as typed, that no page has or begins to have; and a clause for each of the others. */
  async survey(): Promise<{ lacking: string[]; known: Clause[] }> {
    const { wanted } = await this.#groups();
    const typed = this.#query.wanted.flatMap((group) => group.words);
    const words = wanted.flatMap((group) => group.words);
    const clauses = words.map((word) => groupClause({ words: [word], quoted: false }));
    const pages = await this.#engine.frequencies(
      this.#siteId,
      clauses.map((clause) => clause ?? NO_PAGE_KEY),
    );
    const begun = this.#query.unfinished && (await this.#engine.completions(this.#siteId, lastWordOf(wanted).form, 1));
    const isBegun = (at: number) => at === words.length - 1 && begun && begun.length > 0;
    return {
      lacking: typed.filter((_, at) => !pages[at] && !isBegun(at)),
      known: clauses.filter((clause, at): clause is Clause => clause !== undefined && !!pages[at] && !isBegun(at)),
    };
  }

  #groups(): Promise<{ wanted: KnownGroup[]; unwanted: Clause[] }> {
    this.#known ??= Promise.all([this.#lookUp(this.#query.wanted), this.#lookUp(this.#query.unwanted)]).then(
      ([wanted, unwanted]) => ({ wanted, unwanted: unwanted.flatMap((group) => groupClause(group) ?? []) }),
    );
    return this.#known;
  }

  async #excluding(plan: Plan | undefined): Promise<Plan | undefined> {
    return plan && { ...plan, match: without(plan.match, (await this.#groups()).unwanted) };
  }

  async #completionsOfLast(): Promise<string[]> {
    const { wanted } = await this.#groups();
    const hopeful = wanted.slice(0, -1).every((group) => isFiller(group) || groupClause(group));
    if (!this.#query.unfinished || !hopeful) return [];
    this.#completions ??= this.#engine.completions(this.#siteId, lastWordOf(wanted).form, MORE_COMPLETIONS);
    return this.#completions;
  }

  /** "ind" is likelier to be the start of "index" than the end of "val_ind". */
  async #isOnlyAPiece({ form, terms }: QueryWord): Promise<boolean> {
    if (terms.length === 0 || UNSPACED.test(form)) return false;
    const inText = any(terms.map((term) => ({ phrase: [term], field: "text" })));
    return (await this.#engine.frequencies(this.#siteId, [inText]))[0] === 0;
  }

  async #lookUp(groups: Group[]): Promise<KnownGroup[]> {
    if (groups.length === 0) return [];
    const { stemmings } = this.#statistics;
    const stemsOf = (raw: string) => termsOf(raw, stemmings);
    const undotted = (raw: string) => (raw.startsWith(".") ? stemsOf(raw.slice(1)) : []);
    const terms = unique(groups.flatMap((group) => group.words.flatMap((raw) => [...stemsOf(raw), ...undotted(raw)])));
    const counts = await this.#engine.frequencies(this.#siteId, terms);
    const pagesWith = new Map(terms.map((term, index) => [term, counts[index] ?? 0]));
    const know = (raw: string): QueryWord => {
      const { form, term } = lexiconFor(DEFAULT_STEMMING).word(raw);
      const exact = stemsOf(raw).filter((each) => pagesWith.get(each));
      // Where no page has ".length", some may have "array.length".
      const known = exact.length > 0 ? exact : undotted(raw).filter((each) => pagesWith.get(each));
      const pages = Math.max(0, ...known.map((each) => pagesWith.get(each) ?? 0));
      return {
        form,
        terms: known,
        parts: lexiconFor(stemmings[0] ?? DEFAULT_STEMMING)
          .word(raw)
          .parts.map((part) => part.term),
        inlinkTerms: [term],
        pages,
      };
    };
    return groups.map(({ words, quoted }) => ({ words: words.map(know), quoted }));
  }

  /** The commonest completion becomes the word. One that is an inflected form stands for its stem too. */
  async #completed(prefix: QueryWord, completions: string[]): Promise<QueryWord> {
    if (completions.length === 0) return prefix;
    const lexicon = lexiconFor(this.#statistics.stemmings[0] ?? DEFAULT_STEMMING);
    const terms = unique([...prefix.terms, ...completions.flatMap((term) => [lexicon.word(term).term || term, term])]);
    const pages = Math.max(...(await this.#engine.frequencies(this.#siteId, terms.slice(0, 2))));
    return { ...prefix, form: completions[0] ?? prefix.form, terms, inlinkTerms: terms, pages };
  }
}

const lastWordOf = (groups: KnownGroup[]) => groups.at(-1)?.words.at(-1) as QueryWord;

function endingIn(groups: KnownGroup[], word: QueryWord): KnownGroup[] {
  const last = groups.at(-1) as KnownGroup;
  return groups.with(-1, { ...last, words: last.words.with(-1, word) });
}

function isFiller({ words, quoted }: KnownGroup): boolean {
  return !quoted && words.length === 1 && FILLERS.has(words[0]?.form ?? "");
}

function everyWord(groups: KnownGroup[], name: string[]): Plan | undefined {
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
function someWords(groups: KnownGroup[], name: string[], sitePages: number): Plan | undefined {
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
