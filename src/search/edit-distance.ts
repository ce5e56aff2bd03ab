export interface EditCosts {
  /** Of two neighbours. */
  swap: number;
  /** A letter too many or too few. */
  gap: number;
  substitution: number;
}

export const EDITS: EditCosts = { swap: 1, gap: 1, substitution: 1 };

/** The distances from one word to a text that grows and shrinks at its end (optimal string alignment). */
export class Aligner {
  readonly #word: string;
  readonly #costs: EditCosts;
  /** Row n has the distance from the text's first n letters to each beginning of the word. */
  readonly #rows: number[][];
  #text = "";

  constructor(word: string, costs: EditCosts) {
    this.#word = word;
    this.#costs = costs;
    this.#rows = [Array.from({ length: word.length + 1 }, (_, at) => at * costs.gap)];
  }

  distance(text: string): number {
    return this.#row(text)[this.#word.length] as number;
  }

  /** The least distance that anything beginning with the text can have. */
  least(text: string): number {
    return Math.min(...this.#row(text));
  }

  #row(text: string): number[] {
    const word = this.#word;
    const rows = this.#rows;
    const { swap, gap, substitution } = this.#costs;
    let known = 0;
    while (known < text.length && text[known] === this.#text[known]) known++;
    if (known < text.length) this.#text = text;
    for (let n = known; n < text.length; n++) {
      const above = rows[n] as number[];
      const row = [(n + 1) * gap];
      for (let at = 0; at < word.length; at++) {
        const replaced = (above[at] as number) + (word[at] === text[n] ? 0 : substitution);
        const swapped = at > 0 && word[at] === text[n - 1] && word[at - 1] === text[n];
        const beforeSwap = swapped ? (rows[n - 1]?.[at - 1] as number) : Number.POSITIVE_INFINITY;
        row.push(Math.min(replaced, beforeSwap + swap, (above[at + 1] as number) + gap, (row[at] as number) + gap));
      }
      rows[n + 1] = row;
    }
    return rows[text.length] as number[];
  }
}
