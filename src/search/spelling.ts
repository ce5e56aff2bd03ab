import type { Sql } from "../store/sql.js";
import { all, any, unique } from "./clauses.js";
import { Aligner, type EditCosts } from "./edit-distance.js";
import type { Clause, Engine } from "./engine.js";
import { lexiconFor } from "./lexicon.js";
import type { IndexedSite, Matcher } from "./matcher.js";
import { termsOf } from "./plan.js";
import { respell } from "./query.js";
import { DEFAULT_STEMMING } from "./stemmers.js";
import { UNSPACED } from "./words.js";
import { spellingOf, writtenAs } from "./written.js";

interface Guess {
  site: IndexedSite;
  form: string;
  terms: string[];
  /** The lower the likelier. */
  cost: number;
}

/** A swap is seldom another word; a substitution often is. */
const COSTS: EditCosts = { swap: 5, gap: 9, substitution: 10 };
const UNFINISHED_COST = 6;
const OUT_OF_CONTEXT_COST = 8;
/** From this length on, a slip may be in the first letter, or in the last of a half-typed word. */
const LONG_LETTERS = 7;
const MENDED_WORDS = 3;
const GUESSES = 40;
const COMPLETED_GUESSES = 4;

/** What a word's slips may cost. Short words and codes have many neighbours that mean something else. */
function allowance(form: string): number {
  if (form.length < 4 || form.length > 64 || UNSPACED.test(form)) return 0;
  if (form.length === 4 || /\d/.test(form)) return COSTS.swap;
  return form.length < 9 ? COSTS.substitution : COSTS.substitution + COSTS.gap;
}

const digitsIn = (text: string): string => text.replace(/\D/g, "-").replace(/-+$/, "");

function isSlipFor(typed: string, meant: string, cost: number): boolean {
  if (cost > allowance(typed) || digitsIn(typed) !== digitsIn(meant)) return false;
  return cost === COSTS.swap || typed[0] === meant[0] || typed.length >= LONG_LETTERS;
}

/** Mends the words of a query that none of the searched sites has. */
export class Speller {
  readonly #sql: Sql;
  readonly #engine: Engine;

  constructor(sql: Sql, engine: Engine) {
    this.#sql = sql;
    this.#engine = engine;
  }

  /** `text` is what the matcher's query was parsed from. Undefined when there is nothing to mend, or no way to. */
  async mend(text: string, { planners, query }: Matcher): Promise<string | undefined> {
    const known = new Map<IndexedSite, Clause[]>();
    let lacking = unique(query.wanted.flatMap((group) => (group.quoted ? [] : group.words)));
    for (const [site, planner] of planners) {
      const survey = await planner.survey();
      lacking = lacking.filter((raw) => survey.lacking.includes(raw));
      known.set(site, survey.known);
    }
    const mended = new Map<string, string>();
    for (const raw of lacking.length <= MENDED_WORDS ? lacking : []) {
      const { form } = lexiconFor(DEFAULT_STEMMING).word(raw);
      const unfinished = query.unfinished && raw === query.wanted.at(-1)?.words.at(-1);
      const guess = await this.#bestGuess(form, unfinished, known);
      const spelling = guess && (await this.#spell(guess, raw));
      if (!spelling) continue;
      mended.set(raw, spelling);
      known.get(guess.site)?.push(any(guess.terms));
    }
    return mended.size > 0 ? respell(text, mended) : undefined;
  }

  /** Few slips, many pages and the company of the query's other words all speak for a guess. */
  async #bestGuess(form: string, unfinished: boolean, known: Map<IndexedSite, Clause[]>): Promise<Guess | undefined> {
    const allowed = allowance(form);
    for (let edits = 1; edits <= Math.ceil(allowed / COSTS.substitution); edits++) {
      const scored: Guess[] = [];
      for (const [site, context] of known) {
        const guesses = await this.#guesses(site, form, edits, unfinished);
        const pagesWith = (others: Clause[]) =>
          this.#engine.frequencies(
            site.id,
            guesses.map(({ terms }) => all([any(terms), ...others])),
          );
        const alone = await pagesWith([]);
        const together = context.length > 0 ? await pagesWith(context) : alone;
        for (const [at, guess] of guesses.entries()) {
          const pages = together[at] || alone[at];
          const cost = guess.cost + (together[at] ? 0 : OUT_OF_CONTEXT_COST);
          if (pages) scored.push({ ...guess, cost: cost - Math.log(pages) / 2 });
        }
      }
      if (scored.length > 0) return scored.reduce((best, guess) => (guess.cost < best.cost ? guess : best));
    }
    return undefined;
  }

  async #guesses(site: IndexedSite, typed: string, edits: number, unfinished: boolean): Promise<Guess[]> {
    const aligner = new Aligner(typed, COSTS);
    const near = (await this.#engine.nearSpellings(site.id, typed, edits))
      .map((form) => ({ form, cost: aligner.distance(form) }))
      .filter(({ form, cost }) => isSlipFor(typed, form, cost))
      .sort((a, b) => a.cost - b.cost || b.form.length - a.form.length)
      .slice(0, GUESSES);
    const guesses = near.map((each) => ({ ...each, site, terms: termsOf(each.form, site.statistics.stemmings) }));
    const endsAlike = ({ form, cost }: Guess) =>
      cost === COSTS.swap || form.at(-1) === typed.at(-1) || typed.length >= LONG_LETTERS;
    const beginnings = unfinished && edits === 1 ? guesses.filter(endsAlike).slice(0, COMPLETED_GUESSES) : [];
    for (const { form: beginning, cost } of beginnings) {
      for (const form of await this.#engine.completions(site.id, beginning, COMPLETED_GUESSES)) {
        if (digitsIn(form) === digitsIn(typed))
          guesses.push({ site, form, terms: [form], cost: cost + UNFINISHED_COST });
      }
    }
    return guesses;
  }

  async #spell({ site, form, terms }: Guess, typed: string): Promise<string | undefined> {
    // An inflected form may be a term of its own, which leads to the very pages that have it.
    const [hasForm] = await this.#engine.frequencies(site.id, [form]);
    const words = await writtenAs(this.#sql, this.#engine, site, {
      terms,
      clause: hasForm ? form : any(terms),
      enough: (word) => word.form === form,
      withParts: true,
    });
    const aligner = new Aligner(form, COSTS);
    const [nearest] = words.sort((a, b) => aligner.distance(a.form) - aligner.distance(b.form));
    return nearest && spellingOf(nearest, typed);
  }
}
