// Keys are terms that mark where a word stands. Their lists of pages are short, so the likeliest answers are found
// without scoring every page that has the word. No word of a text can begin with their signs.
import { packTerm } from "./term-buffer.js";

/** Before a word of the title. */
export const TITLE_SIGN = "^";

/** Before a word of the title, a heading, a defined term or a label. */
export const OUTLINE_SIGN = "~";

/** A title is these words, unstemmed, and no others. */
export const nameKey = (forms: readonly string[]): string => `=${forms.join("=").slice(0, 300).toWellFormed()}`;

/** Stands between runs of terms, so that no phrase spans them. */
export const GAP = packTerm("_");

/** Every sign that a term or key may hold besides letters and digits. */
export const TERM_SIGNS = "_+#.^~=";
