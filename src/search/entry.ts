import { unescape as unescapeUrl } from "node:querystring";
import type { Document } from "../extract/document.js";
import { DigestWriter, Span } from "./digest.js";
import { GAP, nameKey, outlineKey, titleKey } from "./keys.js";
import { type Lexicon, lexiconFor } from "./lexicon.js";
import { Scanner, wordsOf } from "./scanner.js";
import { DEFAULT_STEMMING, stemmingOf } from "./stemmers.js";
import { hashOf, type Word } from "./words.js";

/** A page as an engine takes it. Fields of terms are separated by spaces, and need no further analysis. */
export interface IndexEntry {
  stemming: string;
  words: number;
  /** The terms of title, description and text, in order, as UTF-8. */
  text: Uint8Array;
  /** Once each: parts of identifiers, aliases and keys. */
  extra: string;
  digest: Uint8Array;
}

/** The text of the links to a page. */
export interface InlinkEntry {
  terms: string;
  digest: Uint8Array;
}

const PASSAGE_WORDS = 40;
/** A heading or term counts as a name up to here, and as text beyond. */
const NAME_WORDS = 24;
const INLINK_TEXTS = 32;
const TITLE_SEPARATOR = /\s[-–—|·•»:/]+\s|\s\(|:\s/;
const NUMBERING = /^(?:\p{L}+\s)?(?:(?:\d+|[A-Z])\.)+\d*\s(?=\S)/u;

class EntryWriter {
  readonly digest = new DigestWriter();
  readonly keys = new Set<string>();
  words = 0;
  readonly #lexicon: Lexicon;
  readonly #seen = new Set<Word>();
  readonly #outlined = new Set<string>();
  #extra = "";
  #bytes: Buffer;
  #length = 0;

  constructor(lexicon: Lexicon, chars: number) {
    this.#lexicon = lexicon;
    this.#bytes = Buffer.allocUnsafe(chars + 1024);
  }

  /** Makes the word findable. */
  index(word: Word): void {
    this.words++;
    this.write(word.term);
    if ((word.parts.length === 0 && word.aliases.length === 0) || this.#seen.has(word)) return;
    this.#seen.add(word);
    for (const part of word.parts) this.#extra += `${part} `;
    if (word.parts.length > 0) this.#extra += `${GAP} `;
    for (const alias of word.aliases) this.#extra += `${alias} `;
  }

  write(term: string): void {
    if (this.#length + term.length * 3 >= this.#bytes.length) {
      this.#bytes = Buffer.concat([this.#bytes], this.#bytes.length * 2 + term.length * 3);
    }
    const bytes = this.#bytes;
    let length = this.#length;
    let widest = 0;
    for (let at = 0; at < term.length; at++) {
      const code = term.charCodeAt(at);
      widest |= code;
      bytes[length++] = code;
    }
    if (widest > 0x7f) length = this.#length + bytes.write(term, this.#length);
    bytes[length] = 32;
    this.#length = length + 1;
  }

  outline(word: Word): void {
    this.#outlined.add(word.term);
    for (const part of word.parts) this.#outlined.add(part);
  }

  /** Indexes a stretch of the text, in spans of a passage each. */
  passages(kind: number, text: string, from: number, to: number): void {
    const scanner = new Scanner(text, this.#lexicon, from, to);
    for (let word = scanner.next(), count = 0; word; word = scanner.next(), count++) {
      if (count % PASSAGE_WORDS === 0) this.digest.open(kind, count === 0 ? from : scanner.start);
      this.index(word);
      this.digest.add(word);
    }
  }

  /** Indexes a heading or defined term. Its number, as in "9.7. Pattern Matching", is no part of the name. */
  name(kind: number, text: string, from: number, to: number): void {
    const nameStart = from + numberingChars(text.slice(from, to));
    const scanner = new Scanner(text, this.#lexicon, from, to);
    this.digest.open(kind, from);
    for (let word = scanner.next(), count = 0; word; word = scanner.next()) {
      if (count === NAME_WORDS) {
        this.passages(Span.text, text, scanner.start, to);
        return;
      }
      this.index(word);
      if (scanner.start < nameStart) continue;
      this.digest.add(word);
      this.outline(word);
      count++;
    }
  }

  finish(stemming: string): IndexEntry {
    return {
      stemming,
      words: this.words,
      text: new Uint8Array(this.#bytes.subarray(0, this.#length)),
      extra: this.#extra + [...this.keys, ...[...this.#outlined].map(outlineKey)].join(" "),
      digest: this.digest.finish(),
    };
  }
}

function numberingChars(name: string): number {
  return NUMBERING.exec(name)?.[0].length ?? 0;
}

/** The whole name, then the name without its number and the site's name, then its other segments. */
function namesIn(title: string): string[] {
  return [...new Set([title, ...title.slice(numberingChars(title)).split(TITLE_SEPARATOR, 4)])];
}

function addSpan(digest: DigestWriter, kind: number, words: Word[]): void {
  digest.open(kind);
  for (const word of words) digest.add(word);
}

function addTitle(writer: EntryWriter, title: string, lexicon: Lexicon): void {
  for (const [index, name] of namesIn(title).entries()) {
    const words = wordsOf(name, lexicon);
    addSpan(writer.digest, index < 2 ? Span.title : Span.titleSegment, words);
    if (index < 2) {
      writer.digest.open(Span.titleForms);
      writer.digest.addHash(formsHash(words));
      writer.keys.add(nameKey(words.slice(0, NAME_WORDS).map((word) => word.term)));
    }
    for (const word of index === 0 ? words : []) {
      writer.index(word);
      writer.outline(word);
      for (const term of [word.term, ...word.parts]) writer.keys.add(titleKey(term));
    }
  }
  writer.write(GAP);
}

/** One hash for a run of words as they are inflected. */
export function formsHash(words: Pick<Word, "form">[]): number {
  return hashOf(words.map((word) => word.form).join(" "));
}

/** The last segment of the path that says something, without its extension. */
function fileName(url: string): string {
  const path = url.replace(/^\w+:\/\/[^/]*|[?#].*/g, "").replace(/\.\w{2,5}$/, "");
  const name = path.split("/").findLast((segment) => segment !== "" && segment !== "index") ?? "";
  return unescapeUrl(name);
}

export function indexEntry({ url, title, description, language, text, sections, linkLists }: Document): IndexEntry {
  const stemming = stemmingOf(language);
  const lexicon = lexiconFor(stemming);
  const writer = new EntryWriter(lexicon, text.length);
  addTitle(writer, title, lexicon);
  addSpan(writer.digest, Span.url, wordsOf(fileName(url), lexicon));
  const described = wordsOf(description, lexicon);
  addSpan(writer.digest, Span.description, described);
  for (const word of described) writer.index(word);
  writer.write(GAP);

  let at = 0;
  let list = 0;
  const addTextUpTo = (limit: number) => {
    for (let next = linkLists[list]; next && next[0] < limit; next = linkLists[++list]) {
      writer.passages(Span.text, text, at, next[0]);
      writer.passages(Span.linkList, text, next[0], next[1]);
      at = next[1];
    }
    writer.passages(Span.text, text, at, limit);
  };
  for (const { start, end, level, anchor } of sections) {
    addTextUpTo(start);
    writer.name(level > 0 ? Span.heading : anchor ? Span.anchoredTerm : Span.term, text, start, end);
    if (anchor) addSpan(writer.digest, Span.anchor, wordsOf(anchor.split("(", 1)[0] ?? "", lexicon));
    at = end;
  }
  addTextUpTo(text.length);
  return writer.finish(stemming);
}

/** Links come from pages in any language, so their text and the queries run against it get the default stemmer. */
export function inlinkEntry(texts: string[]): InlinkEntry {
  const lexicon = lexiconFor(DEFAULT_STEMMING);
  const digest = new DigestWriter();
  const terms = new Set<string>();
  for (const text of texts.slice(0, INLINK_TEXTS)) {
    const words = wordsOf(text.slice(numberingChars(text)), lexicon).slice(0, NAME_WORDS);
    addSpan(digest, Span.inlink, words);
    for (const word of words) terms.add(word.term);
  }
  return { terms: [...terms].join(" "), digest: digest.finish() };
}
