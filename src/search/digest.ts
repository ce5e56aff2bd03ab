// A digest is what ranking reads in place of a page: two bytes a word, in spans that each have a kind and a place in
// the text. It yields counts, proximity and the best passage with no text decompressed.
//
// Span: [kind << 12 | entries] [characters since the span before] entry...
// Entry: 15 bits of a term's hash, then a bit that is set on the parts of an identifier, which follow the whole.
// Hashes collide now and then, so a digest only ever orders pages; the engine decides which ones match.
import type { Word } from "./words.js";

/** The kinds up to `term` make up the text, and are tested for by that order. */
export const Span = {
  text: 0,
  linkList: 1,
  heading: 2,
  /** A defined term that has an anchor, and so begins a section. */
  anchoredTerm: 3,
  term: 4,
  anchor: 5,
  /** The whole title, or its first segment. */
  title: 6,
  titleSegment: 7,
  /** One hash for all of a title, unstemmed. */
  name: 8,
  description: 9,
  url: 10,
  inlink: 11,
  /** A block of a few words, such as a cell. The words come again as text. */
  label: 12,
  /** A word that opens a block and is then explained, as in "abs(x)". It comes again as text. */
  signature: 13,
  /** The last words of the URL's path. */
  path: 14,
} as const;

export const KIND_SHIFT = 12;
export const MAX_ENTRIES = (1 << KIND_SHIFT) - 1;
export const HASH_MASK = 0x7fff;

export class DigestWriter {
  #entries = new Uint16Array(1024);
  #length = 0;
  #header = 0;
  #offset = 0;

  /** Starts a span at this offset of the text, or where the last one started. */
  open(kind: number, offset = this.#offset): void {
    while (offset - this.#offset > 0xffff) this.open(Span.text, this.#offset + 0xffff);
    this.#header = this.#length;
    this.#push(kind << KIND_SHIFT);
    this.#push(offset - this.#offset);
    this.#offset = offset;
  }

  add({ hash, parts }: Word): void {
    this.addHash(hash);
    for (const part of parts) this.addHash(part.hash, 1);
  }

  addHash(hash: number, partBit = 0): void {
    if (this.#length - this.#header - 2 === MAX_ENTRIES) return;
    this.#push(((hash & HASH_MASK) << 1) | partBit);
    (this.#entries[this.#header] as number)++;
  }

  /** Hands over a copy and starts afresh. */
  take(): Uint8Array {
    const digest = new Uint8Array(this.#entries.buffer.slice(0, this.#length * 2));
    this.#length = 0;
    this.#offset = 0;
    if (this.#entries.length > 1 << 21) this.#entries = new Uint16Array(1024);
    return digest;
  }

  #push(value: number): void {
    if (this.#length === this.#entries.length) {
      const larger = new Uint16Array(this.#length * 4);
      larger.set(this.#entries);
      this.#entries = larger;
    }
    this.#entries[this.#length++] = value;
  }
}

export function digestEntries(digest: Uint8Array): Uint16Array {
  const aligned = digest.byteOffset % 2 === 0 ? digest : new Uint8Array(digest);
  return new Uint16Array(aligned.buffer, aligned.byteOffset, aligned.length / 2);
}
