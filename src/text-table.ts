import { randomInt } from "node:crypto";

/** A Map is the quickest for a few texts, and costs a hundred bytes for each. */
const MAPPED_TEXTS = 30_000;
const FIRST_SLOTS = 1 << 16;
/** A slot holds the two halves of a hash, and a value. */
const WIDTH = 3;

/**
 * From texts to 32-bit numbers other than 0, for one entry a page on a site of millions. Past its first entries it keeps
 * only a 64-bit hash of each text, outside the collected heap. The seeds are random, so no site can plan a collision.
 */
export class TextTable {
  readonly #mapped = new Map<string, number>();
  readonly #mostMapped: number;
  #slots = new Int32Array(0);
  #hashed = 0;
  #seeds: [number, number] = [0, 0];
  /** The hash of the text last looked for. */
  #high = 0;
  #low = 0;

  constructor(mostMapped = MAPPED_TEXTS) {
    this.#mostMapped = mostMapped;
  }

  /** 0 if the text has no entry. */
  get(text: string): number {
    return this.#mapped.get(text) ?? (this.#hashed > 0 ? (this.#slots[this.#find(text) + 2] as number) : 0);
  }

  set(text: string, value: number): void {
    if (this.#mapped.size < this.#mostMapped || this.#mapped.has(text)) {
      this.#mapped.set(text, value);
      return;
    }
    if (this.#hashed * WIDTH >= this.#slots.length * 0.7) this.#grow();
    const at = this.#find(text);
    if (this.#slots[at + 2] === 0) this.#hashed++;
    this.#slots[at] = this.#high;
    this.#slots[at + 1] = this.#low;
    this.#slots[at + 2] = value;
  }

  /** Adds one to the text's number, and gives the sum: 1 for a text that is new. */
  count(text: string): number {
    const count = this.get(text) + 1;
    this.set(text, count);
    return count;
  }

  #find(text: string): number {
    let high = this.#seeds[0];
    let low = this.#seeds[1];
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      high = Math.imul(high ^ code, 0x9e3779b1);
      high ^= high >>> 15;
      low = Math.imul(low ^ code, 0x85ebca6b);
      low ^= low >>> 13;
    }
    this.#high = high;
    this.#low = low;
    return this.#slotOf(high, low);
  }

  /** The slot with this hash, or the free one where it belongs. */
  #slotOf(high: number, low: number): number {
    const slots = this.#slots;
    let at = (high & (slots.length / WIDTH - 1)) * WIDTH;
    while (slots[at + 2] !== 0 && (slots[at] !== high || slots[at + 1] !== low)) at = (at + WIDTH) % slots.length;
    return at;
  }

  #grow(): void {
    const old = this.#slots;
    if (old.length === 0) this.#seeds = [randomInt(2 ** 30), randomInt(2 ** 30)];
    this.#slots = new Int32Array(Math.max(FIRST_SLOTS * WIDTH, old.length * 2));
    for (let from = 0; from < old.length; from += WIDTH) {
      if (old[from + 2] === 0) continue;
      this.#slots.set(old.subarray(from, from + WIDTH), this.#slotOf(old[from] as number, old[from + 1] as number));
    }
  }
}
