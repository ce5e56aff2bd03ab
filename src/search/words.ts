import type { Stemmer } from "./stemmers.js";
import { type PackedTerm, packTerm } from "./term-buffer.js";

/** What the index knows of one spelling. */
export interface Word extends PackedTerm {
  /** As written. */
  raw: string;
  /** Lower case, without accents. */
  form: string;
  /** The stem of the word, folded likewise: what the index holds. Empty when nothing is left of it. */
  term: string;
  hash: number;
  /** The pieces of an identifier, in order. */
  parts: readonly Word[];
  /** Other terms that lead to the word: the stem of its unaccented form, and the form itself, to complete a prefix. */
  aliases: readonly (PackedTerm & { term: string })[];
  /** The serial number of the last page to use the word in each way. Far cheaper than a set for each page. */
  indexedIn: number;
  outlinedIn: number;
  labelledIn: number;
}

const NONE: readonly never[] = [];
const PLAIN = /^[\w+#.]*$/;
const ACCENTS = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]|\u0640|\p{Variation_Selector}/gu;
const LETTERS: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", ı: "i", ς: "σ" };
const IDENTIFIER_PART = /\p{Lu}{2,}s?(?!\p{Ll})\p{N}*|\p{Lu}?[^\p{Lu}_+#.]+|\p{Lu}/gu;

/** Scripts in which spaces do not mark off each word. */
export const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ーｰ]/u;

/** A stemmer may cut a word elsewhere once its accents are gone. This key leads from that stem back to the true one. */
export const accentKey = (unaccentedStem: string, stem = ""): string => `=~${unaccentedStem}=${stem}`;

function fold(lower: string): string {
  return lower
    .normalize("NFD")
    .replace(ACCENTS, "")
    .replace(/[ßæœøłđðıς]/g, (letter) => LETTERS[letter] ?? letter)
    .normalize("NFC");
}

/** FNV-1a, mixed so that any of its bits will do. */
export function hashOf(term: string, seed = 0): number {
  let hash = 0x811c9dc5 ^ seed;
  for (let at = 0; at < term.length; at++) hash = Math.imul(hash ^ term.charCodeAt(at), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d);
  return (hash ^ (hash >>> 13)) & 0x3fffffff;
}

function piecesOf(raw: string): readonly string[] {
  if (/^[A-Za-z][a-z\d]*$/.test(raw) || /^\w(\+\+|#)$/.test(raw)) return NONE;
  const unspaced = raw.charCodeAt(0) > 0xdff && UNSPACED.test(raw);
  // The first character of a pair makes words of one character findable.
  const pieces = (unspaced ? raw.match(/^.[\p{M}\u1160-\u11ff\uff9e\uff9f]*/u) : raw.match(IDENTIFIER_PART)) ?? NONE;
  return pieces[0] === raw ? NONE : pieces;
}

/** `wordOf` analyses a piece, so that the caller's memory of words serves for pieces too. */
export function analyseWord(raw: string, stem: Stemmer, wordOf: (piece: string) => Word): Word {
  const plain = PLAIN.test(raw);
  const lower = (plain ? raw : raw.normalize("NFKC").replace(/[^\p{L}\p{N}\p{M}_+#.]/gu, "")).toLowerCase();
  const form = plain ? lower : fold(lower);
  const stemmed = lower.length > 2 && !/[\d_+#.]/.test(lower);
  const stemOf = (text: string) => (stemmed ? (plain ? stem(text) : fold(stem(text))) || form : form);
  const term = /^[_.]*$/.test(form) ? "" : stemOf(lower);
  const aliases: string[] = [];
  if (form !== lower && stemOf(form) !== term) aliases.push(stemOf(form), accentKey(stemOf(form), term));
  if (term && !term.startsWith(form.slice(0, -1))) aliases.push(form);
  const pieces = piecesOf(raw);
  const { quads, bytes } = packTerm(term);
  return {
    quads,
    bytes,
    raw,
    form,
    term,
    hash: hashOf(term),
    parts: pieces.length > 0 ? pieces.map(wordOf).filter((part) => part.term) : NONE,
    aliases: aliases.length > 0 ? aliases.map((alias) => ({ term: alias, ...packTerm(alias) })) : NONE,
    indexedIn: 0,
    outlinedIn: 0,
    labelledIn: 0,
  };
}
