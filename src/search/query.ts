import { lexiconFor } from "./lexicon.js";
import { Scanner, wordsOf } from "./scanner.js";
import { DEFAULT_STEMMING } from "./stemmers.js";
import { UNSPACED } from "./words.js";

/** Words, as typed, that must stand in a row. Most groups have one. */
export interface Group {
  words: string[];
  quoted: boolean;
}

export interface Query {
  wanted: Group[];
  unwanted: Group[];
  /** The wanted words, as a title that is just those would have them. */
  name: string[];
  /** The last word may be only the beginning of one. */
  unfinished: boolean;
  /** It is one name inside another, as `String.format` and `std::vector` are. */
  qualified: boolean;
}

/** A phrase, whose closing quote may be still to come, or anything else up to a space. */
const PIECE = /(?<=^|\s)(-)(?=[\p{L}\p{N}"“„«])|["“”„«»]([^"“”„«»]*)["“”«»]?|[^\s"“”„«»]+/gu;

const QUALIFIED = /^\s*[\p{L}_]\w*(?:(?:[.#\\]|::|->)[\p{L}_]\w*)+(?:\(\)?)?\s*$/u;

let segmenter: Intl.Segmenter | undefined;

/** Korean joins its particles to the noun, and a page may have another one there. */
const KOREAN_PARTICLE = /(?<=\p{sc=Hangul}{2})(?:에서|에게|으로|[을를은는이가의에])$/u;
const LONE_PARTICLE = /^[のはをがにとでもへ的了吗]$/;

/** Puts spaces between the words of scripts that have none, and takes out their particles. */
function spaced(text: string): string {
  if (!UNSPACED.test(text)) return text;
  segmenter ??= new Intl.Segmenter("en", { granularity: "word" });
  return Array.from(segmenter.segment(text), ({ segment }) => {
    if (segment !== text && LONE_PARTICLE.test(segment)) return " ";
    return UNSPACED.test(segment) ? ` ${segment.replace(KOREAN_PARTICLE, "")} ` : segment;
  }).join("");
}

/** Words stay together across a hyphen, an apostrophe or the dot in a number; all of them do when `whole`. */
function groupsIn(text: string, whole: boolean): string[][] {
  const scanner = new Scanner(text, lexiconFor(DEFAULT_STEMMING));
  const groups: string[][] = [];
  for (let word = scanner.next(), end = 0; word; end = scanner.end, word = scanner.next()) {
    // The lone last character of an unspaced run is already in the pair before it.
    if (scanner.end === end) continue;
    const between = text.slice(end, scanner.start);
    const joined =
      whole || scanner.start < end || /^[-‐'’]$/.test(between) || (between === "." && /^\d/.test(word.raw));
    const last = groups.at(-1);
    // In a page that lone character may be there or not, so no phrase can run on past it.
    const runEnded = scanner.start >= end && UNSPACED.test(last?.at(-1) ?? "");
    if (last && joined && !runEnded) last.push(word.raw);
    else groups.push([word.raw]);
  }
  return groups;
}

/** Reads any string: words, "phrases", and -exclusions. Every other sign only separates words. */
export function parseQuery(text: string): Query {
  const query: Query = { wanted: [], unwanted: [], name: [], unfinished: false, qualified: QUALIFIED.test(text) };
  let negated = false;
  for (const { 0: piece, 1: minus, 2: phrase, index } of text.matchAll(PIECE)) {
    if (minus) {
      negated = true;
      continue;
    }
    const quoted = phrase !== undefined;
    const groups = quoted || negated ? groupsIn(phrase ?? piece, true) : groupsIn(spaced(piece), false);
    (negated ? query.unwanted : query.wanted).push(...groups.map((words) => ({ words, quoted })));
    if (!negated) query.name.push(...wordsOf(piece, lexiconFor(DEFAULT_STEMMING)).map((word) => word.form));
    // Numbered names differ by their last digits: "item1" is not the start of "item10".
    query.unfinished =
      !negated && groups.length > 0 && index + piece.length === text.length && /[\p{L}\p{M}_]$/u.test(piece);
    negated = false;
  }
  // With nothing to exclude from, "-v" is a search for an option.
  return query.wanted.length > 0 ? query : { ...query, wanted: query.unwanted, unwanted: [] };
}

/** The query with these words replaced, wherever they stand outside quotes. */
export function respell(text: string, spellings: Map<string, string>): string {
  return text.replace(PIECE, (piece: string, _minus?: string, phrase?: string) => {
    if (phrase !== undefined) return piece;
    const scanner = new Scanner(piece, lexiconFor(DEFAULT_STEMMING));
    let mended = "";
    let at = 0;
    for (let word = scanner.next(); word; word = scanner.next()) {
      const spelling = spellings.get(word.raw);
      if (spelling === undefined) continue;
      mended += piece.slice(at, scanner.start) + spelling;
      at = scanner.end;
    }
    return mended + piece.slice(at);
  });
}
