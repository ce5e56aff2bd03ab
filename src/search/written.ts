import { readHeads, readPart } from "../store/documents.js";
import type { Sql } from "../store/sql.js";
import { unique } from "./clauses.js";
import type { Clause, Engine } from "./engine.js";
import { EvidenceReader } from "./evidence.js";
import { lexiconFor } from "./lexicon.js";
import type { IndexedSite } from "./matcher.js";
import { wordsOf } from "./scanner.js";
import type { Word } from "./words.js";

const PAGES = 3;
/** Ends between words. */
const PASSAGE = /^.{0,1000}\S{0,200}/s;

interface Sought {
  terms: string[];
  /** The pages to look in. */
  clause: Clause;
  /** No further page is read after one with such a word. */
  enough: (word: Word) => boolean;
  /** Pieces of identifiers count as words. */
  withParts: boolean;
}

/** How the site writes a term, the commonest spelling first. The index has only stems, so this reads a few pages. */
export async function writtenAs(
  sql: Sql,
  engine: Engine,
  site: IndexedSite,
  { terms, clause, enough, withParts }: Sought,
): Promise<Word[]> {
  const { best } = await engine.retrieve(site.id, { match: clause, boosts: [], effort: 0, limit: PAGES });
  const stems = site.statistics.stemmings.flatMap((name) => terms.map((term) => lexiconFor(name).word(term).term));
  const sought = { form: "", terms: unique([...terms, ...stems]), parts: [], inlinkTerms: [], pages: 1 };
  const reader = new EvidenceReader({ words: [sought], name: [] }, site.statistics);
  const isSought = (word: Word) => [word, ...word.aliases].some(({ term }) => sought.terms.includes(term));
  const counts = new Map<Word, number>();
  for (const [id] of best) {
    const [profile] = await engine.profiles(site.id, [id]);
    const [head] = await readHeads(sql, site.id, [id]);
    if (!profile || !head) continue;
    const texts = [head.title, head.description];
    for (const { offset } of reader.read(profile).places) {
      const part = await readPart(sql, site.id, id, offset);
      if (part) texts.push(PASSAGE.exec(part.text.slice(offset - part.start))?.[0] ?? "");
    }
    const words = wordsOf(texts.join("\n"), lexiconFor(profile.stemming));
    for (const word of withParts ? words.flatMap((each) => [each, ...each.parts]) : words) {
      if (isSought(word)) counts.set(word, (counts.get(word) ?? 0) + 1);
    }
    if ([...counts.keys()].some(enough)) break;
  }
  return [...counts].sort((a, b) => b[1] - a[1]).map(([word]) => word);
}

/** Capitals that open a sentence or fill a heading are not the word's own, unless the visitor typed them too. */
export function spellingOf({ raw }: Word, typed: string): string {
  const isMixed = /.\p{Lu}/u.test(raw) && /\p{Ll}/u.test(raw);
  if (isMixed) return raw;
  if (typed.length > 1 && typed === typed.toUpperCase() && raw === raw.toUpperCase()) return raw;
  const lower = raw.toLowerCase();
  return /^\p{Lu}/u.test(typed) ? lower.replace(/^./u, (first) => first.toUpperCase()) : lower;
}
