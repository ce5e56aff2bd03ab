import { extendKey, type Lexicon } from "./lexicon.js";
import { UNSPACED, type Word } from "./words.js";

const LETTER = 1;
/** Belongs to the character before it. */
const MARK = 2;
const UNSPACED_LETTER = 3;
const SEPARATOR = 4;

const classes = new Uint8Array(0x10000);

function classify(code: number): number {
  const char = String.fromCharCode(code);
  if (code < 0x80) return /\w/.test(char) ? LETTER : SEPARATOR;
  // A high surrogate tells the plane: historic and mathematical letters, then emoji, then rare ideographs.
  if (code >= 0xd800 && code < 0xdc00) {
    return code < 0xd83c ? LETTER : code >= 0xd840 && code < 0xd8c0 ? UNSPACED_LETTER : SEPARATOR;
  }
  if (/[\p{M}\p{Cs}\u00ad\u2060\u1160-\u11ff\uff9e\uff9f]|\u200c|\u200d/u.test(char)) return MARK;
  if (!/[\p{L}\p{Nd}\p{Nl}]/u.test(char)) return SEPARATOR;
  return UNSPACED.test(char) ? UNSPACED_LETTER : LETTER;
}

function classOf(code: number): number {
  if (classes[code] === 0) classes[code] = classify(code);
  return classes[code] as number;
}

/**
 * Steps through the words of a text. `C++`, `C#` and `.NET` keep their signs. Scripts without spaces give each
 * character paired with the next, so that a word is found wherever it stands, however a dictionary would cut the line.
 */
export class Scanner {
  /** Where the latest word stands. */
  start = 0;
  end = 0;
  readonly #text: string;
  readonly #lexicon: Lexicon;
  readonly #limit: number;
  #at: number;

  constructor(text: string, lexicon: Lexicon, from = 0, to = text.length) {
    this.#text = text;
    this.#lexicon = lexicon;
    this.#at = from;
    this.#limit = to;
  }

  next(): Word | undefined {
    const text = this.#text;
    const limit = this.#limit;
    for (let at = this.#at; at < limit; ) {
      let code = text.charCodeAt(at);
      const kind = classOf(code);
      if (kind === UNSPACED_LETTER) {
        this.#at = this.#afterCharacter(at);
        const paired = this.#classAt(this.#at) === UNSPACED_LETTER;
        return this.#slice(at, paired ? this.#afterCharacter(this.#at) : this.#at);
      }
      if (kind !== LETTER) {
        at++;
        continue;
      }
      const start = at;
      let key = 0;
      do {
        key = extendKey(key, code);
        code = ++at < limit ? text.charCodeAt(at) : 32;
      } while (classOf(code) <= MARK);
      const from = start > 0 && text.charCodeAt(start - 1) === 46 ? this.#withDot(start) : start;
      if (code === 43 || code === 35) this.#at = this.#withSigns(start, at);
      else this.#at = at;
      this.start = start;
      this.end = at;
      const word =
        from === start && this.#at === at ? this.#lexicon.find(text, start, at, key) : this.#slice(from, this.#at);
      if (word.term.length > 0) return word;
    }
    return undefined;
  }

  #slice(start: number, end: number): Word {
    this.start = start;
    this.end = end;
    return this.#lexicon.word(this.#text.slice(start, end));
  }

  #classAt(at: number): number {
    return at < this.#limit ? classOf(this.#text.charCodeAt(at)) : SEPARATOR;
  }

  #afterCharacter(at: number): number {
    let end = at + 1;
    while (this.#classAt(end) === MARK) end++;
    return end;
  }

  #withDot(start: number): number {
    const opens = start === 1 || ' \n(["“'.includes(this.#text.charAt(start - 2));
    return opens && this.#text.charCodeAt(start) > 57 ? start - 1 : start;
  }

  #withSigns(start: number, end: number): number {
    const signs = this.#text.startsWith("++", end) ? 2 : end - start === 1 && this.#text[end] === "#" ? 1 : 0;
    return this.#text.charCodeAt(start) > 57 && this.#classAt(end + signs) !== LETTER ? end + signs : end;
  }
}

export function wordsOf(text: string, lexicon: Lexicon): Word[] {
  const scanner = new Scanner(text, lexicon);
  const words: Word[] = [];
  for (let word = scanner.next(); word; word = scanner.next()) words.push(word);
  return words;
}
