import { unescape as unescapeUrl } from "node:querystring";
import type { Document } from "../extract/document.js";
import { attributesOf, barePath } from "./attributes.js";
import { Span } from "./digest.js";
import { EntryWriter, NAME_WORDS, numberingChars } from "./entry-writer.js";
import { GAP, nameKey, TITLE_SIGN } from "./keys.js";
import { guessLanguage } from "./language.js";
import { type Lexicon, lexiconFor } from "./lexicon.js";
import { Scanner, wordsOf } from "./scanner.js";
import { DEFAULT_STEMMING, stemmingOf } from "./stemmers.js";
import { packTerm } from "./term-buffer.js";
import { hashOf } from "./words.js";

/** A page as an engine takes it. Its terms are UTF-8, separated by spaces, and need no further analysis. */
export interface IndexEntry {
  stemming: string;
  words: number;
  /** The terms of title, description and text, in order. */
  text: Uint8Array;
  /** Once each: parts of identifiers, aliases and keys. */
  extra: Uint8Array;
  digest: Uint8Array;
  /** What the page is counted under. None has a line break. */
  tags: string[];
  /** `YYYY-MM-DD`, or empty. */
  date: string;
}

/** The text of the links to a page. */
export interface InlinkEntry {
  terms: string;
  digest: Uint8Array;
}

const PATH_WORDS = 6;
const INLINK_TEXTS = 32;
const TITLE_SEPARATOR = /\s[-–—|·•»:/]+\s|\s\(|:\s/;

/** One for all pages, so that its buffers are made once. */
const writer = new EntryWriter();

/** The whole name, then the name without its number and the site's name, then its other segments. */
function namesIn(title: string): string[] {
  return [...new Set([title, ...title.slice(numberingChars(title)).split(TITLE_SEPARATOR, 4)])];
}

function addTitle(title: string, lexicon: Lexicon): void {
  for (const [index, name] of namesIn(title).entries()) {
    const words = wordsOf(name, lexicon);
    writer.note(index < 2 ? Span.title : Span.titleSegment, words);
    if (index < 2) {
      const key = nameKey(words.map((word) => word.form));
      writer.digest.open(Span.name);
      writer.digest.addHash(hashOf(key));
      writer.extra.add(packTerm(key));
    }
    for (const word of index === 0 ? words : []) {
      writer.index(word);
      for (const each of [word, ...word.parts]) {
        writer.outline(each);
        writer.extra.add(each, TITLE_SIGN);
      }
    }
  }
  writer.text.add(GAP);
}

/** The segments of the path that say something, without the extension. */
function segmentsOf(url: string): string[] {
  const path = barePath(url).replace(/\.\w{2,5}$/, "");
  return path.split("/").flatMap((segment) => (segment === "" || segment === "index" ? [] : unescapeUrl(segment)));
}

export function indexEntry(document: Document): IndexEntry {
  const { url, title, description, language, date = "", text, sections, linkLists } = document;
  const stemming = stemmingOf(language || guessLanguage(text));
  const lexicon = lexiconFor(stemming);
  writer.begin();
  addTitle(title, lexicon);
  const path = segmentsOf(url);
  writer.note(Span.url, wordsOf(path.at(-1) ?? "", lexicon));
  writer.note(Span.path, wordsOf(path.join("/"), lexicon).slice(-PATH_WORDS));
  const described = wordsOf(description, lexicon);
  writer.note(Span.description, described);
  for (const word of described) writer.index(word);
  writer.text.add(GAP);

  const scanner = new Scanner(text, lexicon);
  let at = 0;
  let list = 0;
  const addTextUpTo = (limit: number) => {
    for (let next = linkLists[list]; next && next[0] < limit; next = linkLists[++list]) {
      writer.passages(Span.text, scanner, at, next[0]);
      writer.passages(Span.linkList, scanner, next[0], next[1]);
      at = next[1];
    }
    writer.passages(Span.text, scanner, at, limit);
  };
  for (const { start, end, level, anchor } of sections) {
    addTextUpTo(start);
    writer.name(level > 0 ? Span.heading : anchor ? Span.anchoredTerm : Span.term, scanner, start, end);
    if (anchor) writer.note(Span.anchor, wordsOf(anchor.replace(/\(.*/s, ""), lexicon));
    at = end;
  }
  addTextUpTo(text.length);
  const { tags, keys } = attributesOf(document);
  writer.extra.add(packTerm(keys.join(" ")));
  return {
    tags,
    date,
    stemming,
    words: writer.words,
    text: writer.text.take(),
    extra: writer.extra.take(),
    digest: writer.digest.take(),
  };
}

/** Links come from pages in any language, so their text and the queries run against it get the default stemmer. */
export function inlinkEntry(texts: string[]): InlinkEntry {
  const lexicon = lexiconFor(DEFAULT_STEMMING);
  writer.begin();
  const terms = new Set<string>();
  for (const text of texts.slice(0, INLINK_TEXTS)) {
    const words = wordsOf(text.slice(numberingChars(text)), lexicon).slice(0, NAME_WORDS);
    writer.note(Span.inlink, words);
    for (const word of words) terms.add(word.term);
  }
  return { terms: [...terms].join(" "), digest: writer.digest.take() };
}
