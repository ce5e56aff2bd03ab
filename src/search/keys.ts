// Keys are terms that mark where a word stands. Their lists of pages are short, so the likeliest answers are found
// without scoring every page that has the word. No word of a text can begin with their signs.

/** The word is in the title. */
export const titleKey = (term: string): string => `^${term}`;

/** The word is in the title, a heading or a defined term. */
export const outlineKey = (term: string): string => `~${term}`;

/** These words are the whole of a title. */
export const nameKey = (terms: readonly string[]): string => `=${terms.join("=")}`;

/** Stands between runs of terms, so that no phrase spans them. */
export const GAP = "_";

/** Every sign that a term or key may hold besides letters and digits. */
export const TERM_SIGNS = "_+#.^~=";
