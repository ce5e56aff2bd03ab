// What a site repeats on its pages: blocks such as a footer or a news box, and a part of the title.
// All is decided from each page's marks, which are stored, so it never depends on the order of a crawl.
import { shortHash } from "./hash.js";
import type { Block, Content } from "./types.js";

/** For each mark that repeats, how widely: 1 on some pages, 2 on most, 3 on nearly all. */
export type Template = ReadonlyMap<number, number>;

/** A template as it is stored. */
export type TemplateEntries = [mark: number, spread: number][];

/** A page's marks: three for the parts of its title that might be the site's name, then one for each block. */
const TITLE_MARKS = 3;
/** A mark's low bits are its kind, then whether the page declares it as content. */
const Kind = { word: 0, phrase: 1, sentence: 2, link: 3, heading: 4, pageHeading: 5 } as const;
const KIND_BITS = 7;
const DECLARED = 8;
const SENTENCE_CHARS = 40;
const SEPARATOR = /\s+(?:[|–—·•»«‹›-]|::)\s+|:\s+/g;

function kindOf({ text, level, linked }: Block): number {
  if (linked && level !== 1) return Kind.link;
  if (level) return level === 1 ? Kind.pageHeading : Kind.heading;
  return text.length >= SENTENCE_CHARS ? Kind.sentence : text.includes(" ") ? Kind.phrase : Kind.word;
}

function isHeading(mark = 0): boolean {
  return (mark & KIND_BITS) >= Kind.heading;
}

/** The title without its last part, its last two, and its first, each with the part that was cut. */
function titleCuts(title: string): [rest: string, cut: string][] {
  const found = [...title.matchAll(SEPARATOR)];
  const suffix = (match?: RegExpExecArray): [string, string] =>
    match ? [title.slice(0, match.index), title.slice(match.index)] : [title, ""];
  const end = found[0] ? found[0].index + found[0][0].length : 0;
  return [suffix(found.at(-1)), suffix(found.at(-2)), [title.slice(end), title.slice(0, end)]];
}

/** A mark is a block's hash, with the little that trimming needs to know of it in the low bits. */
export function marksOf({ title, blocks }: Content): Int32Array {
  const marks = new Int32Array(TITLE_MARKS + blocks.length);
  marks.set(titleCuts(title).map(([, cut]) => (cut ? shortHash(`\n${cut}`) : 0)));
  const sentences = new Set<number>();
  blocks.forEach((block, index) => {
    const kind = kindOf(block);
    let mark = (shortHash(block.text) << 4) | kind | (block.declared ? DECLARED : 0);
    // A sentence that opens one page, or that it has once more than the others do, is its own: the others quote it.
    if (kind === Kind.sentence && blocks[index - 1]?.level === 1) mark ^= 0x2c1b3c60;
    if (kind === Kind.sentence && sentences.size === sentences.add(mark).size) mark ^= 0x5bd1e990;
    marks[TITLE_MARKS + index] = mark;
  });
  return marks;
}

/** From the marks of a sample of pages. Copies of one page count once. */
export function learnTemplate(sample: readonly Int32Array[]): TemplateEntries {
  const distinct = new Map(sample.map((marks) => [shortHash(marks.subarray(TITLE_MARKS).join()), marks]));
  const template = new Map<number, number>();
  const tally = (parts: (marks: Int32Array) => Int32Array): Map<number, number> => {
    const counts = new Map<number, number>();
    for (const marks of distinct.values())
      for (const mark of new Set(parts(marks))) counts.set(mark, (counts.get(mark) ?? 0) + 1);
    return counts;
  };
  for (const [mark, count] of tally((marks) => marks.subarray(0, TITLE_MARKS))) {
    if (mark !== 0 && count >= 2 && count >= distinct.size * 0.6) template.set(mark, 3);
  }
  for (const [mark, count] of tally((marks) => marks.subarray(TITLE_MARKS))) {
    const share = count / distinct.size;
    if (count >= 3 && share >= (count > 3 ? 0.8 : 1)) template.set(mark, 3);
    // What pages declare as their content is theirs, unless nearly all of them have it.
    else if (mark & DECLARED) continue;
    else if (count >= 4 && share >= 0.6) template.set(mark, 2);
    else if (count >= 5 && share >= 0.2) template.set(mark, 1);
  }
  return [...template].sort(([a], [b]) => a - b);
}

/** Whether a run of repeated blocks is the site's and not the page's. */
function isFurniture(run: number[], template: Template, atEdge: boolean, underHeading: boolean): boolean {
  const having = (kind: number, spread: number): number[] =>
    run.filter((mark) => (mark & KIND_BITS) === kind && (template.get(mark) ?? 0) >= spread);
  const links = having(Kind.link, 1).length;
  // Paragraphs that open the page's text are its text, as in the versions of one manual.
  if (underHeading && links === 0 && having(Kind.sentence, 1).length >= 2) return false;
  if (having(Kind.sentence, 3).length > 0 || having(Kind.phrase, 3).some((mark) => !(mark & DECLARED))) return true;
  if (links > 0 && (atEdge || run.length > 1)) return true;
  return atEdge && run.some((mark) => (template.get(mark) ?? 0) >= 2);
}

/** The places, among the marks, of the blocks that are not the page's own. Labels such as "Parameters" stay. */
function repeatedBlocks(marks: Int32Array, template: Template): number[] {
  const places: number[] = [];
  for (let start = TITLE_MARKS, end = start; start < marks.length && template.size > 0; start = ++end) {
    while (end < marks.length && template.has(marks[end] as number)) end++;
    // Most runs are a lone label amid the text.
    const isInside = start > TITLE_MARKS && end < marks.length;
    if (end === start || (end === start + 1 && isInside && template.get(marks[start] as number) !== 3)) continue;
    const run = [...marks.subarray(start, end)];
    const opensText = (mark = 0): boolean => (mark & (KIND_BITS | DECLARED)) === (Kind.pageHeading | DECLARED);
    const underHeading = (start > TITLE_MARKS && opensText(marks[start - 1])) || run.some(opensText);
    if (!isFurniture(run, template, !isInside, underHeading)) continue;
    // A heading that closes the run belongs to the page's own text after it.
    const keepsHeading = end < marks.length && isHeading(marks[end - 1]) && !isHeading(marks[end]);
    // So does plain text at either end that only some pages share.
    const isShared = (mark: number): boolean => (template.get(mark) ?? 0) > 1 || (mark & KIND_BITS) >= Kind.link;
    const first = start === TITLE_MARKS ? start : start + run.findIndex(isShared);
    const last = end === marks.length ? end - 1 : start + run.findLastIndex(isShared) - Number(keepsHeading);
    for (let place = first; place <= last; place++) places.push(place);
  }
  return places;
}

/** The marks of the text, headings aside, that is the page's own. */
function ownText(marks: Int32Array, repeated: readonly number[]): number[] {
  const skipped = new Set(repeated);
  const own: number[] = [];
  marks.forEach((mark, place) => {
    if (place >= TITLE_MARKS && !isHeading(mark) && !skipped.has(place)) own.push(mark);
  });
  return own;
}

/** The places of the marks to cut. A page is never cut down to its headings. */
export function planTrim(marks: Int32Array, template: Template): number[] {
  const title = [1, 0, 2].find((place) => template.has(marks[place] ?? 0));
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

export function judgeEdit(before: Int32Array, after: Int32Array, template: Template): Edit {
  const repeated = repeatedBlocks(before, template);
  const own = ownText(before, repeated);
  if (own.length > 0 && ownText(after, repeatedBlocks(after, template)).length === 0) return "emptied";
  const present = new Set(after);
  const kept = own.filter((mark) => present.has(mark)).length;
  const sameFrame = repeated.every((place) => present.has(before[place] ?? 0));
  const sameTitleParts = before.subarray(0, TITLE_MARKS).every((mark) => !template.has(mark) || present.has(mark));
  return sameFrame && sameTitleParts && kept < own.length && kept >= own.length * 0.6 ? "plain" : "doubtful";
}
