import { DigestWriter, Span } from "./digest.js";
import { GAP, OUTLINE_SIGN } from "./keys.js";
import type { Scanner } from "./scanner.js";
import { TermBuffer } from "./term-buffer.js";
import type { Word } from "./words.js";

const PASSAGE_WORDS = 40;
/** A heading or term counts as a name up to here, and as text beyond. */
export const NAME_WORDS = 24;
const LABEL_WORDS = 4;
const NEWLINE = 10;
const SPACE = 32;
const COLON = 58;
/** What follows a word that is about to be explained. */
const AFTER_SIGNATURE = / ?[(:]| [-–—] /y;
const NUMBERING = /^(?:\p{L}+\s)?(?:(?:\d+|[A-Z])\.)+\d*\s(?=\S)/u;

/** The length of a name's number, as in "9.7. Pattern Matching". */
export function numberingChars(name: string): number {
  return name.includes(".") ? (NUMBERING.exec(name)?.[0].length ?? 0) : 0;
}

/** Turns the words of one page after another into terms and a digest. This loop sees every word that is crawled. */
export class EntryWriter {
  readonly text = new TermBuffer();
  readonly extra = new TermBuffer();
  readonly digest = new DigestWriter();
  words = 0;
  #page = 0;
  /** How many more words the open span takes. 0 unless it is plain text. */
  #room = 0;
  readonly #labels = new Set<string>();

  /** Also discards whatever a page that failed halfway has left. */
  begin(): void {
    for (const buffer of [this.text, this.extra, this.digest]) buffer.take();
    this.#page++;
    this.words = 0;
    this.#labels.clear();
    this.#room = 0;
  }

  /** Makes the word findable. Returns whether the page has not had it before. */
  index(word: Word): boolean {
    this.words++;
    this.text.add(word);
    if (word.indexedIn === this.#page) return false;
    word.indexedIn = this.#page;
    if (word.parts.length > 0) {
      for (const part of word.parts) this.extra.add(part);
      this.extra.add(GAP);
    }
    for (const alias of word.aliases) {
      this.extra.add(alias);
      this.extra.add(GAP);
    }
    return true;
  }

  outline(word: Word): void {
    if (word.outlinedIn === this.#page) return;
    word.outlinedIn = this.#page;
    this.extra.add(word, OUTLINE_SIGN);
  }

  /** Indexes a stretch of the text, in spans of a passage each. */
  passages(kind: number, scanner: Scanner, from: number, to: number): void {
    const { codes } = scanner.seek(from, to);
    let room = kind === Span.text ? this.#room : 0;
    for (let word = scanner.next(); word; word = scanner.next(), room--) {
      const { start } = scanner;
      const opensBlock = start === 0 || codes[start - 1] === NEWLINE;
      if (opensBlock && kind === Span.text && word.labelledIn !== this.#page && this.#label(word, scanner, to))
        room = 0;
      if (room === 0) {
        this.digest.open(kind, start);
        room = PASSAGE_WORDS;
      }
      // Parts are noted where an identifier first stands: more would lengthen the digest and tell little.
      if (this.index(word)) this.digest.add(word);
      else this.digest.addHash(word.hash);
    }
    this.#room = kind === Span.text ? room : 0;
  }

  /**
   * Pages define things without marking them as terms: in a table's cell, or by a signature that opens a paragraph.
   * Notes the block that this word opens if it is either, once a page, and leaves the scanner as it was.
   */
  #label(first: Word, scanner: Scanner, limit: number): boolean {
    const { start, end, text, codes } = scanner;
    AFTER_SIGNATURE.lastIndex = end;
    const signature = AFTER_SIGNATURE.test(text);
    let to = end;
    for (let words = 1; !signature && to < limit && codes[to] !== NEWLINE; to++) {
      if ((codes[to] === SPACE && ++words > LABEL_WORDS) || to - end > LABEL_WORDS * 20) return false;
    }
    if (to > end) {
      const label = text.slice(start, to);
      if (this.#labels.has(label)) return false;
      this.#labels.add(label);
    }
    this.digest.open(signature ? Span.signature : Span.label, start);
    scanner.seek(start, to);
    for (let word = scanner.next(); word; word = scanner.next()) this.digest.addHash(word.hash);
    scanner.seek(start, limit).next();
    if (to === end) {
      first.labelledIn = this.#page;
      this.outline(first);
    }
    return true;
  }

  /** Indexes a heading or defined term. Its number is findable, but no part of the name. */
  name(kind: number, scanner: Scanner, from: number, to: number): void {
    const nameStart = kind === Span.heading ? from + numberingChars(scanner.text.slice(from, to)) : from;
    let word = scanner.seek(from, to).next();
    // A term that keeps coming back, like "Returns:", defines nothing.
    if (kind === Span.term && word?.labelledIn === this.#page && scanner.codes[to - 1] === COLON) {
      this.passages(Span.text, scanner, from, to);
      return;
    }
    if (word && kind === Span.term) word.labelledIn = this.#page;
    this.digest.open(kind, from);
    this.#room = 0;
    for (let count = 0; word && count < NAME_WORDS; word = scanner.next()) {
      this.index(word);
      if (scanner.start < nameStart) continue;
      this.digest.add(word);
      this.outline(word);
      for (const part of word.parts) this.outline(part);
      count++;
    }
    if (word) this.passages(Span.text, scanner, scanner.start, to);
  }

  /** Notes words that say what the page or section is about, but are not in its text. */
  note(kind: number, words: Word[]): void {
    this.digest.open(kind);
    for (const word of words) this.digest.add(word);
    this.#room = 0;
  }
}
