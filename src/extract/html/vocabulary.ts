const ALPHABET = "abcdefghijklmnopqrstuvwxyz123456-";
const WIDTH = ALPHABET.length + 1;

/** Column 0 stands for every character outside the alphabet. */
const COLUMNS = new Uint8Array(128);
for (const [index, letter] of [...ALPHABET].entries()) {
  COLUMNS[letter.charCodeAt(0)] = index + 1;
  COLUMNS[letter.toUpperCase().charCodeAt(0)] = index + 1;
}

/** A trie of fixed words. It looks up part of a string, in any case, without copying it. */
export class Vocabulary<T> {
  readonly #next: Uint16Array;
  readonly #values: (T | undefined)[] = [undefined];

  constructor(entries: [word: string, value: T][]) {
    this.#next = new Uint16Array(WIDTH * entries.reduce((nodes, [word]) => nodes + word.length, 1));
    for (const [word, value] of entries) {
      let node = 0;
      for (const letter of word) {
        const cell = node * WIDTH + ALPHABET.indexOf(letter) + 1;
        this.#next[cell] ||= this.#values.push(undefined) - 1;
        node = this.#next[cell] as number;
      }
      this.#values[node] = value;
    }
  }

  find(source: string, start: number, end: number): T | undefined {
    const next = this.#next;
    let node = 0;
    for (let index = start; index < end; index++) {
      const code = source.charCodeAt(index);
      if (code > 127) return undefined;
      node = next[node * WIDTH + (COLUMNS[code] as number)] as number;
      if (node === 0) return undefined;
    }
    return this.#values[node];
  }
}

/** Pairs each word of a list with the same value. */
export function each<T>(words: string, value: T): [string, T][] {
  return words.split(/\s+/).map((word) => [word, value]);
}
