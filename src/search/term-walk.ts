// Finds near spellings in a sorted list of terms by seeking past all that cannot be near. So the index itself is the
// vocabulary: there is nothing to build, load or keep in step.
import { Aligner, EDITS } from "./edit-distance.js";

/** The first term that is not below `from`. */
export type Seek = (from: string) => Promise<string | undefined>;

const MAX_SEEKS = 1_500;
/** A second edit is looked for only past this many letters, where few terms are left. */
const STRICT_LETTERS = 4;

/** The word's own letters, and those of its script. */
function alphabetOf(word: string): string[] {
  const code = word.charCodeAt(word.length >> 1);
  const [first, count] = code < 0x250 ? [97, 26] : [code & ~0x7f, 0x80];
  const letters = Array.from({ length: count }, (_, at) => String.fromCharCode(first + at));
  return [...new Set([...word.split(""), "_", ...letters])].sort();
}

/** See `Engine.nearSpellings`. */
export async function walkNear(seek: Seek, word: string, edits: number): Promise<string[]> {
  const aligner = new Aligner(word, EDITS);
  const alphabet = alphabetOf(word);
  const found = new Set<string>();
  let seeks = 0;

  /** `first` is the first term that begins with `start`. */
  async function visit(start: string, first: string): Promise<void> {
    for (const text of [start, start + word.at(-1), start + word.at(-2)]) {
      if (aligner.distance(text) <= edits) found.add(text);
    }
    const allowed = start.length < STRICT_LETTERS ? 1 : edits;
    const least = aligner.least(start);
    let term: string | undefined = first;
    for (const letter of alphabet) {
      const longer = start + letter;
      if (term > longer && !term.startsWith(longer)) continue;
      if (least >= allowed && (!word.includes(letter) || aligner.least(longer) > allowed)) continue;
      if (term < longer) term = seeks++ < MAX_SEEKS ? await seek(longer) : undefined;
      if (!term?.startsWith(start)) return;
      if (term.startsWith(longer)) await visit(longer, term);
    }
  }

  await visit("", "");
  return [...found];
}
