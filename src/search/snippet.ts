import type { Lexicon } from "./lexicon.js";
import type { QueryWord } from "./plan.js";
import { Scanner } from "./scanner.js";
import type { Hit } from "./types.js";
import { UNSPACED, type Word } from "./words.js";

export type Snippet = Pick<Hit, "snippet" | "highlights">;

interface Match {
  start: number;
  end: number;
  word: number;
}

const SNIPPET_CHARS = 200;
/** How much may come before the first match. */
const LEAD_CHARS = 70;
/** Enough to hold any passage but one of very long words. */
const SEARCHED_CHARS = 450;
const SCANNED_CHARS = 2_000;

/** Maps each term to the query word that it stands for. */
export type Wanted = Map<string, number>;

export function wantedOf(words: QueryWord[]): Wanted {
  const telling = words.filter((word) => Number.isFinite(word.pages));
  return new Map(telling.flatMap(({ terms }, index) => terms.map((term) => [term, index] as const)));
}

function wantedIn(word: Word, wanted: Wanted): number | undefined {
  let found = wanted.get(word.term);
  for (const part of word.parts) found ??= wanted.get(part.term);
  for (const alias of word.aliases) found ??= wanted.get(alias.term);
  return found;
}

/** Stops when `take` returns true. */
function eachMatch(
  text: string,
  from: number,
  wanted: Wanted,
  lexicon: Lexicon,
  take: (match: Match) => boolean,
): void {
  const scanner = new Scanner(text.slice(from, from + SCANNED_CHARS), lexicon);
  let limit: number | undefined;
  for (let word = scanner.next(); word && scanner.start <= (limit ?? SCANNED_CHARS); word = scanner.next()) {
    const found = wantedIn(word, wanted);
    if (found === undefined) continue;
    limit ??= Math.max(SEARCHED_CHARS, scanner.start + SNIPPET_CHARS);
    const start = from + scanner.start;
    const firstOfPair = !wanted.has(word.term) && UNSPACED.test(word.raw);
    const end = firstOfPair ? start + (word.parts[0]?.raw.length ?? 1) : from + scanner.end;
    if (take({ start, end, word: found })) return;
  }
}

/** The earliest match that has the most of the query's words close behind it. */
function bestMatch(text: string, from: number, wanted: Wanted, lexicon: Lexicon): Match | undefined {
  const everyWord = new Set(wanted.values()).size;
  let near: Match[] = [];
  let best: Match | undefined;
  let most = 0;
  eachMatch(text, from, wanted, lexicon, (match) => {
    near = [...near.filter(({ start }) => match.end <= start + SNIPPET_CHARS - LEAD_CHARS), match];
    const words = new Set(near.map(({ word }) => word)).size;
    if (words > most) [best, most] = [near[0], words];
    return most === everyWord;
  });
  return best;
}

/** Moves off the second half of a surrogate pair. */
function onCharacter(text: string, at: number): number {
  return (text.charCodeAt(at) & 0xfc00) === 0xdc00 ? at + 1 : at;
}

/** The start of the match's block or sentence if that is near, else of a word. */
function startBefore(text: string, match: number): { start: number; cut: boolean } {
  const from = Math.max(0, match - LEAD_CHARS);
  const lead = text.slice(from, match);
  const sentence = /^.*(?:\n|[.!?] |[。！？])/s.exec(lead);
  if (sentence || from === 0) return { start: from + (sentence?.[0].length ?? 0), cut: false };
  return { start: onCharacter(text, from + lead.indexOf(" ") + 1), cut: true };
}

function endAfter(text: string, start: number): number {
  const limit = start + SNIPPET_CHARS;
  if (limit >= text.length) return text.length;
  const space = text.slice(limit - 30, limit + 1).search(/\s\S*$/);
  return space < 0 ? onCharacter(text, limit) : limit - 30 + space;
}

export function highlightsIn(text: string, wanted: Wanted, lexicon: Lexicon): Hit["highlights"] {
  const highlights: Hit["highlights"] = [];
  eachMatch(text, 0, wanted, lexicon, ({ start, end }) => {
    const last = highlights.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else highlights.push([start, end]);
    return false;
  });
  return highlights;
}

/** A few lines around the best match in the passage at `from`; without a match, the lines that start there. */
export function makeSnippet(text: string, from: number, wanted: Wanted, lexicon: Lexicon): Snippet {
  const best = bestMatch(text, from, wanted, lexicon);
  const { start, cut } = startBefore(text, best?.start ?? from);
  const end = endAfter(text, start);
  const opening = cut ? "…" : "";
  const closing = end < text.length && text[end] !== "\n" ? "…" : "";
  const snippet = (opening + text.slice(start, end).replaceAll("\n", " ") + closing).trimEnd();
  // The window can reach past the stretch that was searched, on either side.
  return { snippet, highlights: highlightsIn(snippet, wanted, lexicon) };
}
