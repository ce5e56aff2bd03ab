import { decodeHTML } from "entities/decode";

const KEEP = 0;
const SPACE = 1;
const DROP = 2;
const AMPERSAND = 3;

const KINDS = new Uint8Array(0x10000).fill(DROP, 0, 0x20).fill(DROP, 0x7f, 0xa0).fill(SPACE, 0x2000, 0x200b);
for (const char of " \t\n\v\f\r\u0085\u00a0\u1680\u2028\u2029\u202f\u205f\u3000") KINDS[char.charCodeAt(0)] = SPACE;
// Soft hyphens, zero-width breaks and direction marks are unseen, and must not split a word.
for (const char of "\u00ad\u200b\u200e\u200f\u2060\ufeff") KINDS[char.charCodeAt(0)] = DROP;
KINDS.fill(DROP, 0x202a, 0x202f).fill(DROP, 0x2066, 0x206a);
KINDS["&".charCodeAt(0)] = AMPERSAND;

/** Memory that one buffer after another writes in, which spares the collector most of a crawl's allocations. */
export interface Scratch {
  bytes: Buffer;
  units: Uint16Array;
}

export function createScratch(capacity: number): Scratch {
  const bytes = Buffer.allocUnsafeSlow(capacity * 2);
  return { bytes, units: new Uint16Array(bytes.buffer) };
}

const LINE_SCRATCH = createScratch(4_096);

/** Collects text with white space collapsed and control characters dropped, making no string until it is read. */
export class TextBuffer {
  length = 0;
  readonly #bytes: Buffer;
  readonly #units: Uint16Array;
  /** Where the current line starts: no space is written there. */
  #lineStart = 0;
  #spaceOwed = false;

  /** `capacity` is the length of the source, which its text never exceeds. `scratch` is used if it is large enough. */
  constructor(capacity: number, scratch: Scratch) {
    const { bytes, units } = capacity <= scratch.units.length ? scratch : createScratch(capacity);
    this.#bytes = bytes;
    this.#units = units;
  }

  append(source: string, start: number, end: number, hasEntities: boolean): void {
    const units = this.#units;
    let length = this.length;
    let spaceOwed = this.#spaceOwed;
    let index = start;
    for (; index < end; index++) {
      const code = source.charCodeAt(index);
      const kind = KINDS[code];
      if (kind !== KEEP) {
        if (kind === SPACE) spaceOwed = true;
        if (kind !== AMPERSAND) continue;
        if (hasEntities) break;
      }
      if (spaceOwed) {
        if (length > this.#lineStart) units[length++] = 0x20;
        spaceOwed = false;
      }
      units[length++] = code;
    }
    this.length = length;
    this.#spaceOwed = spaceOwed;
    if (index < end) {
      const rest = decodeHTML(source.slice(index, end));
      this.append(rest, 0, rest.length, false);
    }
  }

  space(): void {
    this.#spaceOwed = true;
  }

  endLine(): void {
    if (this.length === this.#lineStart) return;
    this.#units[this.length++] = 0x20;
    this.#lineStart = this.length;
  }

  /** Takes back what was appended to the current line since it had this length. */
  truncate(length: number): void {
    this.#spaceOwed ||= this.#units[length] === 0x20;
    this.length = length;
  }

  read(start = 0): string {
    return this.#bytes.toString("utf16le", start * 2, this.length * 2);
  }
}

/** One line of clean text from a value whose entities are already decoded. */
export function cleanText(value: string): string {
  const buffer = new TextBuffer(value.length, LINE_SCRATCH);
  buffer.append(value, 0, value.length, false);
  return buffer.read();
}
