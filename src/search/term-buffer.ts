/** A term's UTF-8 and a space, four bytes to a number: copying it takes a step or two, not one for each character. */
export interface PackedTerm {
  quads: number[];
  bytes: number;
}

export function packTerm(term: string): PackedTerm {
  const utf8 = Buffer.from(`${term}    `);
  const bytes = utf8.length - 3;
  const quads: number[] = new Array(Math.ceil(bytes / 4));
  for (let at = 0; at < bytes; at += 4) quads[at / 4] = utf8.readInt32LE(at);
  return { quads, bytes };
}

const INITIAL_BYTES = 1 << 16;
const KEPT_BYTES = 1 << 22;

/** Collects terms as UTF-8, with a space after each. */
export class TermBuffer {
  #view = new DataView(new ArrayBuffer(INITIAL_BYTES));
  #capacity = INITIAL_BYTES;
  #length = 0;

  /** `sign` is one ASCII character to put in front. */
  add({ quads, bytes }: PackedTerm, sign?: string): void {
    if (this.#length + bytes + 4 > this.#capacity) this.#resize(this.#capacity * 2 + bytes);
    const view = this.#view;
    if (sign !== undefined) view.setUint8(this.#length++, sign.charCodeAt(0));
    const length = this.#length;
    for (let at = 0; at < quads.length; at++) view.setInt32(length + at * 4, quads[at] as number, true);
    this.#length = length + bytes;
  }

  /** Hands over a copy and starts afresh. */
  take(): Uint8Array {
    const terms = new Uint8Array(this.#view.buffer, 0, this.#length).slice();
    this.#length = 0;
    if (this.#capacity > KEPT_BYTES) this.#resize(INITIAL_BYTES);
    return terms;
  }

  #resize(capacity: number): void {
    const bytes = new Uint8Array(capacity);
    bytes.set(new Uint8Array(this.#view.buffer, 0, this.#length));
    this.#view = new DataView(bytes.buffer);
    this.#capacity = capacity;
  }
}
