import type { Boost, Clause, Engine, Retrieval, SiteStatistics } from "./engine.js";
import { nameKey, outlineKey, titleKey } from "./keys.js";
import { lexiconFor } from "./lexicon.js";
import type { Group, Query } from "./query.js";
import { DEFAULT_STEMMING } from "./stemmers.js";

/** A word of the query, as one site's index knows it. */
export interface QueryWord {
  form: string;
  /** Any of these is the word: its stem in each of the site's languages, or its completions. Empty if no page has it. */
  terms: string[];
  /** Its pieces, which may stand inside a longer identifier. */
  parts: string[];
  inlinkTerms: string[];
  pages: number;
}

/** How one site is asked, and the words that rank its answers. */
export interface Plan extends Omit<Retrieval, "limit"> {
  words: QueryWord[];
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
const EFFORT_PAGES = 500;
const PARTIAL_EFFORT_PAGES = 6_000;
const PARTIAL_WORDS = 24;

const unique = <Value>(values: Value[]): Value[] => [...new Set(values)];
const any = (clauses: Clause[]): Clause => (clauses.length === 1 ? (clauses[0] as Clause) : { any: clauses });
const all = (clauses: Clause[]): Clause => (clauses.length === 1 ? (clauses[0] as Clause) : { all: clauses });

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
  if (parts && parts.length > 1) ways.push({ phrase: parts, parts: true });
  return ways.length > 0 ? any(ways) : undefined;
}

function boostsFor(words: QueryWord[]): Boost[] {
  if (words.some((word) => word.terms.length === 0)) return [];
  const each = (termsOf: (word: QueryWord) => string[]) => all(words.map((word) => any(termsOf(word))));
  return [
    { on: "page", weight: 2, clause: any(spellings(words).map(nameKey)) },
    { on: "page", weight: 0.4, clause: each((word) => word.terms.map(titleKey)) },
    { on: "page", weight: 0.4, clause: each((word) => word.terms.map(outlineKey)) },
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

    yield excluding(everyWord(wanted));
    const last = wanted.at(-1);
    const prefix = last?.words.at(-1);
    if (this.#query.unfinished && last && prefix) {
      const others = wanted.slice(0, -1);
      const hopeful = others.length === 0 || everyWord(others);
      const terms = hopeful ? await this.#engine.completions(this.#siteId, prefix.form, MORE_COMPLETIONS) : [];
      for (const limit of [COMPLETIONS, MORE_COMPLETIONS]) {
        if (terms.length <= (limit === COMPLETIONS ? 0 : COMPLETIONS)) yield undefined;
        else {
          const completed = last.words.with(-1, await this.#completed(prefix, terms.slice(0, limit)));
          yield excluding(everyWord([...others, { ...last, words: completed }]));
        }
      }
    }
    if (wanted.length >= QUESTION_WORDS) yield excluding(someWords(wanted, this.#statistics.pages));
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
    const terms = unique(groups.flatMap((group) => group.words.flatMap(termsOf)));
    const counts = await this.#engine.frequencies(this.#siteId, terms);
    const pagesWith = new Map(terms.map((term, index) => [term, counts[index] ?? 0]));
    const know = (raw: string): QueryWord => {
      const { form, term } = lexiconFor(DEFAULT_STEMMING).word(raw);
      const known = termsOf(raw).filter((each) => pagesWith.get(each));
      const pages = Math.max(0, ...known.map((each) => pagesWith.get(each) ?? 0));
      return { form, terms: known, parts: [...(lexicons[0]?.word(raw).parts ?? [])], inlinkTerms: [term], pages };
    };
    return groups.map(({ words, quoted }) => ({ words: words.map(know), quoted }));
  }

  /** A completion may be an inflected form, which stands for its stem. */
  async #completed(prefix: QueryWord, completions: string[]): Promise<QueryWord> {
    const lexicon = lexiconFor(this.#statistics.stemmings[0] ?? DEFAULT_STEMMING);
    const terms = unique([...prefix.terms, ...completions.flatMap((term) => [lexicon.word(term).term || term, term])]);
    const pages = Math.max(...(await this.#engine.frequencies(this.#siteId, terms.slice(0, 2))));
    return { ...prefix, terms, inlinkTerms: terms, pages };
  }
}

function isFiller({ words, quoted }: KnownGroup): boolean {
  return !quoted && words.length === 1 && FILLERS.has(words[0]?.form ?? "");
}

function everyWord(groups: KnownGroup[]): Plan | undefined {
  const telling = groups.filter((group) => !isFiller(group));
  const required = groups.length >= QUESTION_WORDS && telling.length > 0 ? telling : groups;
  const clauses = required.map(groupClause).filter((clause) => clause !== undefined);
  if (clauses.length < required.length) return undefined;
  return {
    match: all(clauses),
    boosts: boostsFor(required.flatMap((group) => group.words)),
    effort: EFFORT_PAGES,
    words: groups.flatMap((group) => group.words),
  };
}

/** Pages with any of the rarer words, and with every quoted phrase. */
function someWords(groups: KnownGroup[], sitePages: number): Plan | undefined {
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
  return { match, boosts: [], effort: PARTIAL_EFFORT_PAGES, words };
}
