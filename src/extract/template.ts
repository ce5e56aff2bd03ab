// What a site repeats on its pages: blocks such as a footer or a news box, and a part of the title.
// All is decided from each page's marks, which are stored, so it never depends on the order of a crawl.
import { shortHash } from "./hash.js";
import type { Content } from "./types.js";

/** For each mark that repeats, how widely: 1 on some pages, 2 on most, 3 on nearly all. */
export type Template = Record<number, 1 | 2 | 3>;

/** A page's marks: three for the parts of its title that might be the site's name, then one for each block. */
const TITLE_MARKS = 3;
const SENTENCE = 1;
const PHRASE = 2;
const HEADING = 4;
const SENTENCE_CHARS = 40;
const SEPARATOR = /\s+(?:[|–—·•»«‹›-]|::)\s+/g;

/** The title without its last part, its last two, and its first, each with the part that was cut. */
function titleCuts(title: string): [rest: string, cut: string][] {
  const found = [...title.matchAll(SEPARATOR)];
  const suffix = (match?: RegExpExecArray): [string, string] =>
    match ? [title.slice(0, match.index), title.slice(match.index)] : [title, ""];
  const end = found[0] ? found[0].index + found[0][0].length : 0;
  return [suffix(found.at(-1)), suffix(found.at(-2)), [title.slice(end), title.slice(0, end)]];
}

/** A mark is a block's hash, with the little that trimming needs to know of it in the low bits. */
export function marksOf({ title, blocks }: Content): Uint32Array {
  const marks = new Uint32Array(TITLE_MARKS + blocks.length);
  marks.set(titleCuts(title).map(([, cut]) => (cut ? shortHash(`\n${cut}`) : 0)));
  blocks.forEach(({ text, level }, index) => {
    const kind =
      (text.length >= SENTENCE_CHARS ? SENTENCE : 0) | (text.includes(" ") ? PHRASE : 0) | (level ? HEADING : 0);
    marks[TITLE_MARKS + index] = (shortHash(text) << 3) | kind;
  });
  return marks;
}

/** From the marks of a sample of pages. Copies of one page count once. */
export function learnTemplate(sample: readonly Uint32Array[]): Template {
  const distinct = new Map(sample.map((marks) => [shortHash(marks.subarray(TITLE_MARKS).join()), marks]));
  const template: Template = {};
  const tally = (parts: (marks: Uint32Array) => Uint32Array): Map<number, number> => {
    const counts = new Map<number, number>();
    for (const marks of distinct.values())
      for (const mark of new Set(parts(marks))) counts.set(mark, (counts.get(mark) ?? 0) + 1);
    return counts;
  };
  for (const [mark, count] of tally((marks) => marks.subarray(0, TITLE_MARKS))) {
    if (mark !== 0 && count >= 2 && count >= distinct.size * 0.6) template[mark] = 3;
  }
  for (const [mark, count] of tally((marks) => marks.subarray(TITLE_MARKS))) {
    const share = count / distinct.size;
    if (count >= 3 && share >= 0.9) template[mark] = 3;
    else if (count >= 4 && share >= 0.6) template[mark] = 2;
    else if (count >= 5 && share >= 0.3) template[mark] = 1;
  }
  return template;
}

/**
 * The places, among the marks, of the blocks that are not the page's own. A run of repeated blocks goes if it opens or
 * closes the page, or holds a sentence that most pages have or a phrase that nearly all have. Short labels amid the
 * text, such as a reference page's "Parameters", stay.
 */
function repeatedBlocks(marks: Uint32Array, template: Template): number[] {
  const places: number[] = [];
  for (let start = TITLE_MARKS; start < marks.length; start++) {
    let end = start;
    let telling = false;
    for (let mark = marks[end] ?? 0; end < marks.length && template[mark]; mark = marks[++end] ?? 0) {
      const spread = template[mark] ?? 0;
      telling ||= (spread >= 2 && (mark & SENTENCE) !== 0) || (spread === 3 && (mark & (PHRASE | HEADING)) === PHRASE);
    }
    if (!telling && start > TITLE_MARKS && end < marks.length) {
      start = end;
      continue;
    }
    // A heading that closes the run belongs to the page's own text after it.
    const keepsHeading =
      end < marks.length && end > start && ((marks[end - 1] ?? 0) & ~(marks[end] ?? 0) & HEADING) !== 0;
    for (let place = start; place < end - Number(keepsHeading); place++) places.push(place);
    start = end;
  }
  return places;
}

/** The marks of the text, headings aside, that is the page's own. */
function ownText(marks: Uint32Array, repeated: readonly number[]): number[] {
  const skipped = new Set(repeated);
  const own: number[] = [];
  marks.forEach((mark, place) => {
    if (place >= TITLE_MARKS && !(mark & HEADING) && !skipped.has(place)) own.push(mark);
  });
  return own;
}

/** The places of the marks to cut. A page is never cut down to its headings. */
export function planTrim(marks: Uint32Array, template: Template): number[] {
  const title = [1, 0, 2].find((place) => template[marks[place] ?? 0]);
  const blocks = repeatedBlocks(marks, template);
  const leavesText = blocks.length === 0 || ownText(marks, blocks).length > 0;
  return [...(title === undefined ? [] : [title]), ...(leavesText ? blocks : [])];
}

/** Stands for a plan in a page's record. */
export function trimHash(plan: readonly number[]): number {
  return plan.length === 0 ? 0 : shortHash(plan.join()) | 0;
}

export function trim(content: Content, plan: readonly number[]): Content {
  if (plan.length === 0) return content;
  const cut = new Set(plan);
  return {
    ...content,
    title: titleCuts(content.title).find((_, place) => cut.has(place))?.[0] ?? content.title,
    blocks: content.blocks.filter((_, index) => !cut.has(TITLE_MARKS + index)),
  };
}

export type Edit =
  /** Some of the page's own text changed, and most of it did not. */
  | "plain"
  | "emptied"
  /** It may be a stand-in for the page, or a change to what the whole site repeats. */
  | "doubtful";

export function judgeEdit(before: Uint32Array, after: Uint32Array, template: Template): Edit {
  const repeated = repeatedBlocks(before, template);
  const own = ownText(before, repeated);
  if (own.length > 0 && ownText(after, repeatedBlocks(after, template)).length === 0) return "emptied";
  const present = new Set(after);
  const kept = own.filter((mark) => present.has(mark)).length;
  const sameFrame = repeated.every((place) => present.has(before[place] ?? 0));
  const sameTitleParts = before.subarray(0, TITLE_MARKS).every((mark) => !template[mark] || present.has(mark));
  return sameFrame && sameTitleParts && kept < own.length && kept >= own.length * 0.6 ? "plain" : "doubtful";
}
