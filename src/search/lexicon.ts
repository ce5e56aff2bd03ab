import { loadStemmer, type Stemmer } from "./stemmers.js";
import { analyseWord, type Word } from "./words.js";

const SLOT_BITS = 17;
const SLOTS = 1 << SLOT_BITS;
/** A full lexicon starts again, empty. */
const CAPACITY = 40_000;
const SPELLING_UNITS = CAPACITY * 16;
/** Text can be made to collide. Past this many slots, a new word takes the place of an old one. */
const PROBES = 16;
/** A longer word is known by its beginning. */
const WORD_CHARS = 120;

/** A text's UTF-16 units and a space after them. An array is read several times as fast as a string. */
export function codesOf(text: string): Uint16Array {
  const bytes = Buffer.allocUnsafe(text.length * 2 + 2);
  bytes.write(text, "utf16le");
  const codes = new Uint16Array(bytes.buffer, bytes.byteOffset, text.length + 1);
  codes[text.length] = 32;
  return codes;
}

/** Remembers analysed words. A known word is looked up in place in the text, with nothing allocated. */
export class Lexicon {
  readonly #stem: Stemmer;
  /** Where in `#spellings` each slot's record starts: its length, its index in `#words`, its units. 0 is free. */
  readonly #slots = new Int32Array(SLOTS);
  readonly #spellings = new Uint16Array(SPELLING_UNITS);
  #used = 1;
  #words: Word[] = [];
  readonly #wordOf = (piece: string) => this.word(piece);

  constructor(stem: Stemmer) {
    this.#stem = stem;
  }

  word(raw: string): Word {
    return this.find(codesOf(raw), 0, raw.length);
  }

  find(codes: Uint16Array, start: number, end: number): Word {
    const length = Math.min(end - start, WORD_CHARS);
    const spellings = this.#spellings;
    let key = 0;
    for (let at = 0; at < length; at++) key = (Math.imul(key, 31) + (codes[start + at] as number)) | 0;
    let slot = Math.imul(key, 0x9e3779b1) >>> (32 - SLOT_BITS);
    for (let probe = 0; probe < PROBES; probe++, slot = (slot + 1) & (SLOTS - 1)) {
      const record = this.#slots[slot] as number;
      if (record === 0) break;
      if (spellings[record] !== length) continue;
      let same = 0;
      while (same < length && spellings[record + 2 + same] === codes[start + same]) same++;
      if (same === length) return this.#words[spellings[record + 1] as number] as Word;
    }
    return this.#learn(codes.subarray(start, start + length), slot);
  }

  #learn(spelling: Uint16Array, slot: number): Word {
    // A slice of the text would be a view that keeps the whole page alive.
    const word = analyseWord(Reflect.apply(String.fromCharCode, null, spelling), this.#stem, this.#wordOf);
    const record = this.#used;
    this.#used += 2 + spelling.length;
    if (this.#words.length === CAPACITY || this.#used > SPELLING_UNITS) {
      this.#slots.fill(0);
      this.#words = [];
      this.#used = 1;
    } else {
      this.#slots[slot] = record;
      this.#spellings[record] = spelling.length;
      this.#spellings[record + 1] = this.#words.push(word) - 1;
      this.#spellings.set(spelling, record + 2);
    }
    return word;
  }
}

const lexicons = new Map<string, Lexicon>();

export function lexiconFor(stemming: string): Lexicon {
  let lexicon = lexicons.get(stemming);
  if (!lexicon) {
    lexicon = new Lexicon(loadStemmer(stemming));
    lexicons.set(stemming, lexicon);
  }
  return lexicon;
}
