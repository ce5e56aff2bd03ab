import { all, any, unique, without } from "./clauses.js";
import type { Clause, Engine, SiteStatistics } from "./engine.js";
import { NO_PAGE_KEY, TITLE_SIGN } from "./keys.js";
import { lexiconFor } from "./lexicon.js";
import {
  endingIn,
  everyWord,
  groupClause,
  isFiller,
  type KnownGroup,
  lastWordOf,
  type Plan,
  QUESTION_WORDS,
  type QueryWord,
  someWords,
  termsOf,
} from "./plan.js";
import type { Group, Query } from "./query.js";
import { DEFAULT_STEMMING } from "./stemmers.js";
import { accentKey, UNSPACED } from "./words.js";

export const COMPLETIONS = 8;
/** Tried when none of the commonest completions goes with the other words. */
export const MORE_COMPLETIONS = 100;
/** How many completions are weighed against the other words. */
const ENDINGS = 40;
/** A last word up to this long may be unfinished even where many pages have it. */
const SHORT_LETTERS = 4;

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

  /** "create tab" is on its way to the title "Create table", though some pages have "tab". */
  async beginningOfTitle(): Promise<Plan | undefined> {
    const { wanted } = await this.#groups();
    const words = wanted.flatMap((group) => group.words);
    const typed = lastWordOf(wanted);
    const isShort = typed.form.length <= (words.length > 1 ? SHORT_LETTERS : 1) && !UNSPACED.test(typed.form);
    if (!this.#query.unfinished || !isShort || words.some((word) => word.terms.length === 0)) return undefined;
    const inTitle = ({ terms }: QueryWord) => any(terms.map((term) => TITLE_SIGN + term));
    const titleEndingIn = (last: Clause) => all([...words.slice(0, -1).map(inTitle), last]);
    const longer = (await this.#titleCompletions(typed.form)).filter((term) => !typed.terms.includes(term));
    const lasts = [inTitle(typed), ...longer.map((term) => TITLE_SIGN + term)];
    const [asTyped, ...pages] = await this.#engine.frequencies(this.#siteId, lasts.map(titleEndingIn));
    const terms = longer.filter((_, at) => pages[at]).slice(0, COMPLETIONS);
    if (asTyped || terms.length === 0) return undefined;
    const word = await this.#completed({ ...typed, terms: [] }, terms);
    const plan = everyWord(endingIn(wanted, word), this.#query.name.with(-1, word.form));
    return this.#excluding(plan && { ...plan, boosts: [], match: all([titleEndingIn(inTitle(word)), plan.match]) });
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
    const { unwanted } = await this.#groups();
    return plan && { ...plan, match: without(plan.match, unwanted), qualified: this.#query.qualified };
  }

  async #completionsOfLast(): Promise<string[]> {
    const { wanted } = await this.#groups();
    const hopeful = wanted.slice(0, -1).every((group) => isFiller(group) || groupClause(group));
    if (!this.#query.unfinished || !hopeful) return [];
    this.#completions ??= this.#completionsOf(lastWordOf(wanted).form);
    return this.#completions;
  }

  /** A letter or two begin more terms than an engine weighs, so those in titles go first. */
  async #completionsOf(beginning: string): Promise<string[]> {
    const inTitles = beginning.length <= 2 ? await this.#titleCompletions(beginning) : [];
    const others = await this.#engine.completions(this.#siteId, beginning, MORE_COMPLETIONS);
    return unique([...inTitles.slice(0, COMPLETIONS / 2), ...others]);
  }

  async #titleCompletions(beginning: string): Promise<string[]> {
    const keys = await this.#engine.completions(this.#siteId, TITLE_SIGN + beginning, ENDINGS);
    return keys.map((key) => key.slice(TITLE_SIGN.length));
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
    const stems = new Map<string, string[]>();
    for (const raw of unique(groups.flatMap((group) => group.words))) {
      stems.set(raw, await this.#withAccented(termsOf(raw, stemmings)));
    }
    const stemsOf = (raw: string) => stems.get(raw) ?? termsOf(raw, stemmings);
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

  async #withAccented(stems: string[]): Promise<string[]> {
    const found = [...stems];
    for (const key of stems.map((stem) => accentKey(stem))) {
      const keys = await this.#engine.completions(this.#siteId, key, COMPLETIONS);
      found.push(...keys.map((each) => each.slice(key.length)));
    }
    return unique(found);
  }

  /** The commonest completion becomes the word. One that is an inflected form stands for its stem too. */
  async #completed(prefix: QueryWord, completions: string[]): Promise<QueryWord> {
    if (completions.length === 0) return prefix;
    const stemsOf = (term: string) => termsOf(term, this.#statistics.stemmings).filter(Boolean);
    const terms = unique([...prefix.terms, ...completions.flatMap((term) => [...stemsOf(term), term])]);
    const pages = Math.max(...(await this.#engine.frequencies(this.#siteId, terms.slice(0, 2))));
    return { ...prefix, form: completions[0] ?? prefix.form, terms, inlinkTerms: terms, pages };
  }
}
