// Keys are terms that mark where a word stands. Their lists of pages are short, so the likeliest answers are found
// without scoring every page that has the word. No word of a text can begin with their signs.
import { packTerm } from "./term-buffer.js";
import { hashOf } from "./words.js";

/** Before a word of the title. */
export const TITLE_SIGN = "^";

/** Before a word of the title, a heading, a defined term or a label. */
export const OUTLINE_SIGN = "~";

/** A title is these words, unstemmed, and no others. */
export const nameKey = (forms: readonly string[]): string => `=${forms.join("=").slice(0, 300).toWellFormed()}`;

const hashedKey = (text: string): string => `==${hashOf(text).toString(36)}=${hashOf(text, 1).toString(36)}`;

/** The page has this value of a filter, in any case. */
export const attributeKey = (name: string, value: string): string =>
  hashedKey(`${name}\n${value.toLowerCase().normalize()}`);

export const urlKey = hashedKey;

export const EVERY_PAGE_KEY = "===all";
export const NO_PAGE_KEY = "===none";
/** The page has a boost of its own; and that boost is above 1. */
export const BOOSTED_KEY = "===boosted";
export const LIFTED_KEY = "===lifted";

/** Stands between runs of terms, so that no phrase spans them. */
export const GAP = packTerm("_");

/** Every sign that a term or key may hold besides letters and digits. */
export const TERM_SIGNS = "_+#.^~=";
