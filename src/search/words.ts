import type { Stemmer } from "./stemmers.js";

/** What the index knows of one spelling. */
export interface Word {
  /** As written. */
  raw: string;
  /** Lower case, without accents. */
  form: string;
  /** The stem of the word, folded likewise: what the index holds. Empty when nothing is left of it. */
  term: string;
  hash: number;
  /** Terms for the pieces of an identifier, in order. */
  parts: readonly string[];
  /** Other terms that lead to the word: the stem of its unaccented form, and the form itself, to complete a prefix. */
  aliases: readonly string[];
}

const NONE: readonly string[] = [];
const WORD_CHARS = 120;
const PLAIN = /^[\w+#.]*$/;
const ACCENTS = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\ufe00-\ufe0f]|\u0640/g;
const LETTERS: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", ı: "i", ς: "σ" };
const IDENTIFIER_PART = /\p{Lu}{2,}s?(?!\p{Ll})\p{N}*|\p{Lu}?[^\p{Lu}_+#.]+|\p{Lu}/gu;

/** Scripts in which spaces do not mark off each word. */
export const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ーｰ]/u;

function fold(lower: string): string {
  return lower
    .normalize("NFD")
    .replace(ACCENTS, "")
    .replace(/[ßæœøłđðıς]/g, (letter) => LETTERS[letter] ?? letter)
    .normalize("NFC");
}

/** FNV-1a, mixed so that any of its bits will do. */
export function hashOf(term: string): number {
  let hash = 0x811c9dc5 | 0;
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

/** `termOf` gives the term of a piece, so that the caller's memory of words serves for pieces too. */
export function analyseWord(raw: string, stem: Stemmer, termOf: (piece: string) => string): Word {
  const plain = PLAIN.test(raw);
  const kept = raw.slice(0, WORD_CHARS);
  const lower = (plain ? kept : kept.normalize("NFKC").replace(/[^\p{L}\p{N}\p{M}_+#.]/gu, "")).toLowerCase();
  const form = plain ? lower : fold(lower);
  const stemmed = lower.length > 2 && !/[\d_+#.]/.test(lower);
  const stemOf = (text: string) => (stemmed ? (plain ? stem(text) : fold(stem(text))) || form : form);
  const term = /^[_.]*$/.test(form) ? "" : stemOf(lower);
  const aliases: string[] = [];
  if (form !== lower && stemOf(form) !== term) aliases.push(stemOf(form));
  if (term && !term.startsWith(form.slice(0, -1))) aliases.push(form);
  const pieces = piecesOf(kept);
  return {
    raw,
    form,
    term,
    hash: hashOf(term),
    parts: pieces.length > 0 ? pieces.map(termOf).filter(Boolean) : NONE,
    aliases: aliases.length > 0 ? aliases : NONE,
  };
}
