// A PDF holds pieces of text and their positions. This finds the lines, paragraphs and headings in them.

export interface Piece {
  str: string;
  /** `[a, b, c, d, x, y]`: the font's scale and direction, and where the piece starts. */
  transform: number[];
  hasEOL: boolean;
}

export interface Line {
  text: string;
  /** The font size of its longest piece. */
  size: number;
  /** Of the baseline, counted up the page as the text stands. */
  y: number;
}

export interface Paragraph {
  text: string;
  isHeading: boolean;
}

const HEADING_SIZE_RATIO = 1.15;
const HEADING_CHARS = 150;
/** In font sizes, from baseline to baseline. */
const USUAL_LEADING = 1.2;
const WIDEST_LEADING = 2.5;
/** A raised piece is smaller by this much, and stands higher by this share of the font size. */
const RAISED_SIZE_RATIO = 0.85;
const RISE = 0.2;
const BULLET = /^[•◦▪■●‣\uf0a7\uf0b7]/;
const UNSPACED = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}ー、。]{2}$/u;
const WORD = /\p{L}+(?:-\p{L}+)*/gu;
/** No word is longer. */
const WORD_CHARS = 60;

/** A raised number is a footnote's mark or a power, and no part of the word or number beside it. "m2" stays whole. */
function standsApart(line: Line, before: string, text: string, size: number, y: number): boolean {
  const rise = y - line.y;
  if (size < line.size * RAISED_SIZE_RATIO)
    return rise > RISE * line.size && /^\d/.test(text) && /\p{L}{3}|\d$/u.test(before);
  return line.size < size * RAISED_SIZE_RATIO && -rise > RISE * size && /\d$/.test(before) && /^\p{L}{2}/u.test(text);
}

export function linesOf(pieces: Piece[]): Line[] {
  const lines: Line[] = [];
  let line: Line | undefined;
  let longest = 0;
  // Kept apart, since each slice of the growing line would copy it.
  let ending = "";
  let lastAlong = 0;
  for (const { str, transform, hasEOL } of pieces) {
    if (str.trim() !== "") {
      const [, , c = 0, d = 0, x = 0, up = 0] = transform;
      const size = Math.hypot(c, d) || 1;
      const y = (x * c + up * d) / size;
      const along = (x * d - up * c) / size;
      // A line's number may be drawn after the line, back in the margin.
      const inMargin = along < lastAlong - size && /^\d+$/.test(str);
      lastAlong = along;
      // PDF.js marks no line end between separately drawn boxes.
      if (!line || Math.abs(y - line.y) > Math.max(size, line.size)) {
        line = { text: "", size, y };
        lines.push(line);
        longest = 0;
      } else if (inMargin || standsApart(line, ending, str, size, y)) line.text += " ";
      if (str.length > longest) [line.size, line.y, longest] = [Math.round(size * 2) / 2, y, str.length];
    }
    if (line) line.text += str;
    ending = (ending + str).slice(-3);
    if (hasEOL) line = undefined;
  }
  for (const each of lines) each.text = each.text.trim();
  return lines;
}

function commonest(weighted: [value: number, weight: number][]): number | undefined {
  const totals = new Map<number, number>();
  for (const [value, weight] of weighted) totals.set(value, (totals.get(value) ?? 0) + weight);
  return [...totals].sort((a, b) => b[1] - a[1])[0]?.[0];
}

function leading(above: Line, below: Line): number {
  return Math.round(((above.y - below.y) / below.size) * 10) / 10;
}

/** The ending of a line as it stands before the next one. `words` tells "well-known" from "hyphen-ated". */
function runOn(line: string, next: string, words: () => Set<string>): string {
  if (line.endsWith("\u00ad") || UNSPACED.test(`${line.at(-1)}${next[0]}`)) return line;
  if (!/[\p{L}\d][-‐]$/u.test(line.slice(-2))) return `${line} `;
  const head = /[\p{L}-]+$/u.exec(line.slice(-WORD_CHARS, -1))?.[0].toLowerCase();
  const tail = /^\p{L}+/u.exec(next)?.[0];
  if (!head || !tail) return line;
  if (words().has(head + tail.toLowerCase())) return line.slice(0, -1);
  const isCompound = head.includes("-") || !/^\p{Ll}/u.test(tail) || words().has(`${head}-${tail}`);
  return isCompound ? line : line.slice(0, -1);
}

/** The paragraphs of each page. What counts as large type or a wide gap depends on the whole document. */
export function paragraphsOf(pages: Line[][]): Paragraph[][] {
  const all = pages.flat();
  const bodySize = commonest(all.map(({ size, text }) => [size, text.length])) ?? 0;
  const leadings = all.slice(1).map((line, index) => leading(all[index] as Line, line));
  const usual = commonest(leadings.filter((gap) => gap >= 1 && gap <= WIDEST_LEADING).map((gap) => [gap, 1]));
  const widest = (usual ?? USUAL_LEADING) * 1.15;
  let known: Set<string> | undefined;
  const words = () => (known ??= new Set(all.flatMap(({ text }) => text.toLowerCase().match(WORD) ?? [])));

  const continues = (above: Line, below: Line): boolean => {
    if (Math.abs(above.size - below.size) > 0.1 * below.size || BULLET.test(below.text)) return false;
    const gap = leading(above, below);
    // A sentence may go on at the top of the next column.
    return gap > 0 ? gap <= widest : /^\p{Ll}/u.test(below.text);
  };
  return pages.map((lines) => {
    const paragraphs: Paragraph[] = [];
    let text = "";
    for (const [index, line] of lines.entries()) {
      const next = lines[index + 1];
      if (next && continues(line, next)) text += runOn(line.text, next.text, words);
      else {
        text += line.text;
        const isLarge = line.size >= bodySize * HEADING_SIZE_RATIO;
        paragraphs.push({ text, isHeading: isLarge && text.length <= HEADING_CHARS && /\p{L}{2}/u.test(text) });
        text = "";
      }
    }
    return paragraphs;
  });
}
