import type { Line } from "./outline.js";

/** The lines from `first` up to `end`. */
export interface Range {
  first: number;
  end: number;
}

export type Measure = (range: Range) => number;

/** The lines of a page that are still taken for its main text. */
export class Selection {
  readonly lines: Line[];
  readonly kept: Uint8Array;
  readonly all: Range;

  constructor(lines: Line[]) {
    this.lines = lines;
    this.kept = new Uint8Array(lines.length).fill(1);
    this.all = { first: 0, end: lines.length };
  }

  /** Sums a weight over the lines kept now. Each range then costs one subtraction. */
  measure(weight: (line: Line) => number): Measure {
    const { lines, kept } = this;
    const sums = [0];
    let sum = 0;
    for (let index = 0; index < lines.length; index++) {
      if (kept[index]) sum += weight(lines[index] as Line);
      sums.push(sum);
    }
    return ({ first, end }) => (sums[end] as number) - (sums[first] as number);
  }

  /** Ranges come in order of `first`. Each line is visited once, however they nest. */
  drop(ranges: Range[]): void {
    let done = 0;
    for (const { first, end } of ranges) {
      this.kept.fill(0, Math.max(first, done), end);
      done = Math.max(done, end);
    }
  }

  keepOnly(ranges: Range[]): void {
    let done = 0;
    for (const { first, end } of ranges) {
      this.kept.fill(0, done, first);
      done = Math.max(done, end);
    }
    this.kept.fill(0, done);
  }

  /** The first kept line that passes, or -1. */
  find(test: (line: Line) => boolean): number {
    return this.lines.findIndex((line, index) => this.kept[index] === 1 && test(line));
  }
}

export function chars(line: Line): number {
  return line.end - line.start;
}

/** Shorter lines are mostly labels, dates and buttons. */
const SENTENCE_CHARS = 50;

/** The characters of a line that read as running text. */
export function proseChars(line: Line): number {
  const unlinked = chars(line) - line.linkChars;
  return line.level === 0 && unlinked >= SENTENCE_CHARS ? unlinked : 0;
}
