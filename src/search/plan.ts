import type { Boost, Clause, Engine, Retrieval, SiteStatistics } from "./engine.js";
import { nameKey, OUTLINE_SIGN, TITLE_SIGN } from "./keys.js";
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
const COMPLETIONS = 8;
/** Tried when none of the commonest completions goes with the other words. */
const MORE_COMPLETIONS = 100;
const SPELLINGS = 128;
const EFFORT_PAGES = 400;
const PARTIAL_EFFORT_PAGES = 6_000;
const PARTIAL_WORDS = 24;

const unique = <Value>(values: Value[]): Value[] => [...new Set(values)];

function any(clauses: Clause[]): Clause {
  return clauses.length === 1 ? (clauses[0] as Clause) : { any: clauses };
}

/** Drops repeats, each of which the engine would read and score anew. */
function all(clauses: Clause[]): Clause {
  const distinct = [...new Map(clauses.map((clause) => [JSON.stringify(clause), clause])).values()];
  return distinct.length === 1 ? (distinct[0] as Clause) : { all: distinct };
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

/** Turns a query into plans for one site, from the strictest to the most lenient. */
export class Planner {
  readonly #engine: Engine;
  readonly #siteId: number;
  readonly #statistics: SiteStatistics;
  readonly #query: Query;

  constructor(engine: Engine, siteId: number, statistics: SiteStatistics, query: Query) {
    this.#engine = engine;
    this.#siteId = siteId;
    this.#statistics = statistics;
    this.#query = query;
  }

  /** Yields as often for one site as for another: undefined where this site can have no match. */
  async *plans(): AsyncGenerator<Plan | undefined> {
    const wanted = await this.#lookUp(this.#query.wanted);
    const unwanted = (await this.#lookUp(this.#query.unwanted)).flatMap((group) => groupClause(group) ?? []);
    const excluding = (plan: Plan | undefined) =>
      plan && unwanted.length > 0 ? { ...plan, match: { keep: plan.match, without: any(unwanted) } } : plan;

    const { name, unfinished } = this.#query;
    const others = wanted.slice(0, -1);
    const last = wanted.at(-1) as KnownGroup;
    const typed = last.words.at(-1) as QueryWord;
    const exact = excluding(everyWord(wanted, name));
    const fragment = unfinished && (await this.#isOnlyAPiece(typed));
    yield fragment ? undefined : exact;

    const hopeful = unfinished && others.every((group) => isFiller(group) || groupClause(group));
    const terms = hopeful ? await this.#engine.completions(this.#siteId, typed.form, MORE_COMPLETIONS) : [];
    const completing = async (limit: number) => {
      const word = await this.#completed(typed, terms.slice(0, limit));
      const groups = [...others, { ...last, words: last.words.with(-1, word) }];
      return excluding(everyWord(groups, name.with(-1, word.form)));
    };
    yield terms.length > 0 ? await completing(COMPLETIONS) : fragment ? exact : undefined;
    yield terms.length > COMPLETIONS ? await completing(MORE_COMPLETIONS) : undefined;
    if (wanted.length >= QUESTION_WORDS) yield excluding(someWords(wanted, name, this.#statistics.pages));
  }

  /** "ind" is likelier to be the start of "index" than the end of "val_ind". */
  async #isOnlyAPiece({ form, terms }: QueryWord): Promise<boolean> {
    if (terms.length === 0 || UNSPACED.test(form)) return false;
    const inText = any(terms.map((term) => ({ phrase: [term], field: "text" })));
    return (await this.#engine.frequencies(this.#siteId, [inText]))[0] === 0;
  }

  async #lookUp(groups: Group[]): Promise<KnownGroup[]> {
    if (groups.length === 0) return [];
    const lexicons = this.#statistics.stemmings.map(lexiconFor);
    const termsOf = (raw: string) =>
      unique(
        lexicons.flatMap((lexicon) => {
          const { term, form } = lexicon.word(raw);
          return [term, lexicon.word(form).term || term];
        }),
      );
    const undotted = (raw: string) => (raw.startsWith(".") ? termsOf(raw.slice(1)) : []);
    const terms = unique(groups.flatMap((group) => group.words.flatMap((raw) => [...termsOf(raw), ...undotted(raw)])));
    const counts = await this.#engine.frequencies(this.#siteId, terms);
    const pagesWith = new Map(terms.map((term, index) => [term, counts[index] ?? 0]));
    const know = (raw: string): QueryWord => {
      const { form, term } = lexiconFor(DEFAULT_STEMMING).word(raw);
      const exact = termsOf(raw).filter((each) => pagesWith.get(each));
      // Where no page has ".length", some may have "array.length".
      const known = exact.length > 0 ? exact : undotted(raw).filter((each) => pagesWith.get(each));
      const pages = Math.max(0, ...known.map((each) => pagesWith.get(each) ?? 0));
      return {
        form,
        terms: known,
        parts: lexicons[0]?.word(raw).parts.map((part) => part.term) ?? [],
        inlinkTerms: [term],
        pages,
      };
    };
    return groups.map(({ words, quoted }) => ({ words: words.map(know), quoted }));
  }

  /** The commonest completion becomes the word. One that is an inflected form stands for its stem too. */
  async #completed(prefix: QueryWord, completions: string[]): Promise<QueryWord> {
    const lexicon = lexiconFor(this.#statistics.stemmings[0] ?? DEFAULT_STEMMING);
    const terms = unique([...prefix.terms, ...completions.flatMap((term) => [lexicon.word(term).term || term, term])]);
    const pages = Math.max(...(await this.#engine.frequencies(this.#siteId, terms.slice(0, 2))));
    return { ...prefix, form: completions[0] ?? prefix.form, terms, inlinkTerms: terms, pages };
  }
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
