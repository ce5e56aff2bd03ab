import { codesOf, type Lexicon } from "./lexicon.js";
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

const DOT = 46;
const PLUS = 43;
const SHARP = 35;
const NINE = 57;

/**
 * Steps through the words of a text. `C++`, `C#` and `.NET` keep their signs. Scripts without spaces give each
 * character paired with the next, so that a word is found wherever it stands, however a dictionary would cut the line.
 */
export class Scanner {
  readonly text: string;
  readonly codes: Uint16Array;
  /** Where the latest word stands. */
  start = 0;
  end = 0;
  readonly #lexicon: Lexicon;
  #at = 0;
  #limit: number;

  constructor(text: string, lexicon: Lexicon) {
    this.text = text;
    this.codes = codesOf(text);
    this.#lexicon = lexicon;
    this.#limit = text.length;
  }

  /** Goes on with the words that start in this stretch. */
  seek(from: number, to: number): this {
    this.#at = from;
    this.#limit = to;
    return this;
  }

  next(): Word | undefined {
    const { codes } = this;
    const limit = this.#limit;
    for (let at = this.#at; at < limit; ) {
      let start = at;
      const kind = classOf(codes[at++] as number);
      if (kind === LETTER) {
        while (classOf(codes[at] as number) <= MARK) at++;
        if (codes[at] === PLUS || codes[at] === SHARP) at = this.#withSigns(start, at);
        if (start > 0 && codes[start - 1] === DOT) start = this.#withDot(start);
        this.end = at;
      } else if (kind === UNSPACED_LETTER) {
        at = this.#afterMarks(at);
        this.end = this.#classAt(at) === UNSPACED_LETTER ? this.#afterMarks(at + 1) : at;
      } else continue;
      this.start = start;
      this.#at = at;
      const word = this.#lexicon.find(codes, start, this.end);
      if (word.bytes > 1) return word;
    }
    return undefined;
  }

  #classAt(at: number): number {
    return classOf(this.codes[at] as number);
  }

  #afterMarks(at: number): number {
    let end = at;
    while (this.#classAt(end) === MARK) end++;
    return end;
  }

  #withDot(start: number): number {
    const opens = start === 1 || ' \n(["“'.includes(this.text.charAt(start - 2));
    return opens && (this.codes[start] as number) > NINE ? start - 1 : start;
  }

  #withSigns(start: number, end: number): number {
    const signs = this.text.startsWith("++", end) ? 2 : end - start === 1 && this.codes[end] === SHARP ? 1 : 0;
    return (this.codes[start] as number) > NINE && this.#classAt(end + signs) !== LETTER ? end + signs : end;
  }
}

export function wordsOf(text: string, lexicon: Lexicon): Word[] {
  const scanner = new Scanner(text, lexicon);
  const words: Word[] = [];
  for (let word = scanner.next(); word; word = scanner.next()) words.push(word);
  return words;
}
