import { loadStemmer, type Stemmer } from "./stemmers.js";
import { analyseWord, type Word } from "./words.js";

const SLOTS = 1 << 17;
const CAPACITY = 40_000;
/** Text can be made to collide. Past this many slots, a word is simply not remembered. */
const PROBES = 16;

/** The hash of a spelling, a character at a time: the scanner has it ready when a word ends. */
export function extendKey(key: number, code: number): number {
  return (Math.imul(key, 31) + code) | 0;
}

/** Remembers analysed words. A known word is looked up in place in the text, with nothing allocated. */
export class Lexicon {
  readonly #stem: Stemmer;
  readonly #slots = new Uint16Array(SLOTS);
  #words: Word[] = [];
  readonly #termOf = (piece: string) => this.word(piece).term;

  constructor(stem: Stemmer) {
    this.#stem = stem;
  }

  word(raw: string): Word {
    let key = 0;
    for (let at = 0; at < raw.length; at++) key = extendKey(key, raw.charCodeAt(at));
    return this.find(raw, 0, raw.length, key);
  }

  find(text: string, start: number, end: number, key: number): Word {
    let slot = Math.imul(key, 0x9e3779b1) >>> 15;
    for (let probe = 0; probe < PROBES; probe++, slot = (slot + 1) % SLOTS) {
      const number = this.#slots[slot] as number;
      if (number === 0) break;
      const word = this.#words[number - 1] as Word;
      const { raw } = word;
      if (raw.length !== end - start) continue;
      let same = 0;
      while (same < raw.length && raw.charCodeAt(same) === text.charCodeAt(start + same)) same++;
      if (same === raw.length) return word;
    }
    return this.#learn(text, start, end, slot);
  }

  #learn(text: string, start: number, end: number, slot: number): Word {
    const slice = text.slice(start, end);
    // V8 makes a longer slice a view, which would keep the whole page alive.
    const raw = slice.length < 13 ? slice : Buffer.from(slice).toString();
    const word = analyseWord(raw, this.#stem, this.#termOf);
    if (this.#words.length >= CAPACITY) {
      this.#slots.fill(0);
      this.#words = [];
    } else if (raw.length < 200) this.#slots[slot] = this.#words.push(word);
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
