import { decodeHTMLAttribute } from "entities/decode";
import { Vocabulary } from "./vocabulary.js";

/** The attributes that extraction reads, each with its own bit. */
export const ATTRIBUTE = {
  alt: 1 << 0,
  "aria-hidden": 1 << 1,
  class: 1 << 2,
  content: 1 << 3,
  hidden: 1 << 4,
  href: 1 << 5,
  "http-equiv": 1 << 6,
  id: 1 << 7,
  itemprop: 1 << 8,
  lang: 1 << 9,
  name: 1 << 10,
  property: 1 << 11,
  rel: 1 << 12,
  role: 1 << 13,
  src: 1 << 14,
  style: 1 << 15,
  type: 1 << 16,
  "data-freshdex-body": 1 << 17,
  "data-freshdex-ignore": 1 << 18,
  "data-pagefind-body": 1 << 19,
  "data-pagefind-ignore": 1 << 20,
  "data-elastic-exclude": 1 << 21,
  "data-elastic-include": 1 << 22,
  "data-swiftype-index": 1 << 23,
  title: 1 << 24,
} as const;

const BITS = new Vocabulary<number>([...Object.entries(ATTRIBUTE), ["xml:lang", ATTRIBUTE.lang]]);

/** The attributes of the current start tag, kept as offsets: most values are never needed as strings. */
export class Attributes {
  readonly source: string;
  /** Where the tag's `<` is in `source`. */
  tagStart = 0;
  #present = 0;
  #reading = 0;
  readonly #starts = new Int32Array(32);
  readonly #ends = new Int32Array(32);

  constructor(source: string) {
    this.source = source;
  }

  clear(tagStart: number): void {
    this.tagStart = tagStart;
    this.#present = 0;
  }

  addName(start: number, end: number): void {
    // Of a repeated attribute, the first counts.
    this.#reading = (BITS.find(this.source, start, end) ?? 0) & ~this.#present;
    this.#present |= this.#reading;
    this.addValue(0, 0);
  }

  addValue(start: number, end: number): void {
    if (this.#reading === 0) return;
    const slot = Math.clz32(this.#reading);
    this.#starts[slot] = start;
    this.#ends[slot] = end;
  }

  /** Whether any of the given attributes is present. */
  has(bits: number): boolean {
    return (this.#present & bits) !== 0;
  }

  /** Where the value of a present attribute starts in `source`. */
  start(bit: number): number {
    return this.#starts[Math.clz32(bit)] as number;
  }

  end(bit: number): number {
    return this.#ends[Math.clz32(bit)] as number;
  }

  /** The value with entities decoded; empty when absent. */
  get(bit: number): string {
    if (!this.has(bit)) return "";
    const value = this.source.slice(this.start(bit), this.end(bit));
    return value.includes("&") ? decodeHTMLAttribute(value) : value;
  }

  /** The value in a form to compare with keywords. */
  keyword(bit: number): string {
    return this.get(bit).trim().toLowerCase();
  }

  hasToken(bit: number, token: string): boolean {
    return (
      this.has(bit) &&
      this.keyword(bit)
        .split(/[\s,]+/)
        .includes(token)
    );
  }
}
