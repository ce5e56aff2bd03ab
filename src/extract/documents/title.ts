import type { Block } from "../types.js";

const TITLE_CHARS = 150;
/** How far into a document its title may stand. */
const OPENING_BLOCKS = 6;

/** What programs fill in when the author gives no title. */
const JUNK = [
  /^(?:untitled|unbenannt|sans titre|sin t[ií]tulo|no title|title|unknown|none|\(?anonymous\)?|\(?unspecified\)?)(?: document)?[ -]?\d*$/i,
  /^(?:do[ck]ument[eo]?|presentation|book|workbook|sheet|slide|folie|diapositive|page|layout|print)[ -]?\d*$/i,
  /^Microsoft (?:Word|PowerPoint|Excel) - |^(?:PowerPoint[ -]Pr[eä]sentation|Présentation PowerPoint)$/i,
  /\.(?:docx?|xlsx?|pptx?|od[tsp]|pdf|rtf|txt|indd|qx[dp]|dvi|tex|e?ps|ai|cdr|fm|html?|tmp)$/i,
  /^(?:[a-z]:\\|\\\\|(?:file|https?):\/\/|about:blank$)/i,
];

const FOOTNOTE_SIGN = /(?<=\S)[∗†‡]+(?!\S)/g;

function isTitle(text: string): boolean {
  return /\p{L}/u.test(text) && !JUNK.some((pattern) => pattern.test(text));
}

/** The declared title unless it is junk, else an opening heading, the first line or the file name. */
export function chooseTitle(declared: string, blocks: Block[], fileName: string): string {
  if (declared.length <= 2 * TITLE_CHARS && isTitle(declared)) return declared;
  const opening = blocks.slice(0, OPENING_BLOCKS).filter(({ text }) => text.length > TITLE_CHARS || isTitle(text));
  const line = (opening.find(({ level }) => level === 1) ?? opening[0])?.text;
  if (line && line.length <= TITLE_CHARS) return line.replace(FOOTNOTE_SIGN, "");
  return (
    fileName.replace(/\.[a-z]\w{1,7}$/i, "").replaceAll("_", " ") || (line ?? "").slice(0, TITLE_CHARS).toWellFormed()
  );
}
