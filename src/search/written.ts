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
const PASSAGE_CHARS = 1_000;

/**
 * How the site writes a term, the commonest spelling first. The index has only stems and folded forms, so this reads
 * a few of the pages that meet `clause`, and stops after one that has a word that is `enough`.
 */
export async function writtenAs(
  sql: Sql,
  engine: Engine,
  site: IndexedSite,
  { terms, clause, enough }: { terms: string[]; clause: Clause; enough: (word: Word) => boolean },
): Promise<Word[]> {
  const { best } = await engine.retrieve(site.id, { match: clause, boosts: [], effort: 0, limit: PAGES });
  const stems = site.statistics.stemmings.flatMap((name) => terms.map((term) => lexiconFor(name).word(term).term));
  const sought = { form: "", terms: unique([...terms, ...stems]), parts: [], inlinkTerms: [], pages: 1 };
  const reader = new EvidenceReader([sought], [], site.statistics);
  const isSought = (word: Word) => [word, ...word.aliases].some(({ term }) => sought.terms.includes(term));
  const counts = new Map<Word, number>();
  for (const [id] of best) {
    const [profile] = await engine.profiles(site.id, [id]);
    const [head] = await readHeads(sql, site.id, [id]);
    if (!profile || !head) continue;
    const texts = [head.title, head.description];
    for (const { offset } of reader.read(profile).places) {
      const part = await readPart(sql, site.id, id, offset);
      if (part) texts.push(part.text.slice(offset - part.start, offset - part.start + PASSAGE_CHARS));
    }
    for (const word of wordsOf(texts.join("\n"), lexiconFor(profile.stemming))) {
      for (const each of [word, ...word.parts]) if (isSought(each)) counts.set(each, (counts.get(each) ?? 0) + 1);
    }
    if ([...counts.keys()].some(enough)) break;
  }
  return [...counts].sort((a, b) => b[1] - a[1]).map(([word]) => word);
}

/** A capital that only opens a sentence or a title is not the word's own. */
export function spellingOf({ raw }: Word): string {
  return /^.\P{Lu}*$/u.test(raw) ? raw.toLowerCase() : raw;
}
