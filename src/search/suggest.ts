import type { Sql } from "../store/sql.js";
import type { Clause, Engine } from "./engine.js";
import { lexiconFor } from "./lexicon.js";
import type { IndexedSite, Matcher } from "./matcher.js";
import { UNSPACED, type Word } from "./words.js";
import { spellingOf, writtenAs } from "./written.js";

interface Ending {
  site: IndexedSite;
  term: string;
  clause: Clause;
  score: number;
}

/** Several terms may be forms of one word, so more are looked at than are wanted. */
const SPARE = 3;

/** The endings that some page has in this place, the commonest first. */
async function endingsOf(engine: Engine, planners: Matcher["planners"], place: "adjacent" | "anywhere") {
  const endings: Ending[] = [];
  for (const [site, planner] of planners) {
    const ways = (await planner.endings()).flatMap(({ term, [place]: clause }) => (clause ? { term, clause } : []));
    const clauses = ways.map(({ clause }) => clause);
    const pages = await engine.frequencies(site.id, clauses);
    endings.push(...ways.map((way, at) => ({ ...way, site, score: pages[at] ?? 0 })));
  }
  return endings.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score);
}

/** The query with its last word finished in the likeliest ways, each as a page that has the other words writes it. */
export async function completeQuery(
  sql: Sql,
  engine: Engine,
  text: string,
  { query, planners }: Matcher,
  limit: number,
): Promise<string[]> {
  const typed = query.wanted.at(-1)?.words.at(-1) ?? "";
  const beginning = query.name.at(-1) ?? "";
  if (!query.unfinished || !text.endsWith(typed) || UNSPACED.test(typed)) return [];
  // Where any ending stands straight after the word before on some page, no others are offered.
  const followers = await endingsOf(engine, planners, "adjacent");
  const best = followers.length > 0 ? followers : await endingsOf(engine, planners, "anywhere");
  const byStem = new Map<string, string>();
  for (const { site, term, clause } of best.slice(0, limit * SPARE)) {
    if (byStem.size === limit) break;
    if (site.statistics.stemmings.some((name) => byStem.has(lexiconFor(name).word(term).term))) continue;
    const enough = ({ form }: Word) => form.startsWith(beginning) && form.length <= term.length + 1;
    const [word] = (await writtenAs(sql, engine, site, { terms: [term], clause, enough, withParts: false }))
      .filter(({ form }) => form.startsWith(beginning))
      .sort((a, b) => a.form.length - b.form.length);
    if (word && !byStem.has(word.term)) byStem.set(word.term, text.slice(0, -typed.length) + spellingOf(word, typed));
  }
  return [...new Set(byStem.values())];
}
