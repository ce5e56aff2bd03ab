import { createRequire } from "node:module";

export type Stemmer = (word: string) => string;

const require = createRequire(import.meta.url);

/** Snowball stemmers besides English, by ISO 639-1 code. */
const SNOWBALL = new Map(
  Object.entries({
    ar: "arabic",
    da: "danish",
    de: "german",
    es: "spanish",
    fi: "finnish",
    fr: "french",
    ga: "irish",
    hu: "hungarian",
    id: "indonesian",
    it: "italian",
    lt: "lithuanian",
    nb: "norwegian",
    nl: "dutch",
    nn: "norwegian",
    no: "norwegian",
    pt: "portuguese",
    ro: "romanian",
    ru: "russian",
    sv: "swedish",
    tr: "turkish",
  }),
);

export const DEFAULT_STEMMING = "english";

/**
 * Names the stemmer for a page's language tag. Pages in any other language, or in an unknown one, get the
 * English one: it leaves other scripts alone, and suits the English words that such pages borrow.
 */
export function stemmingOf(languageTag: string): string {
  return SNOWBALL.get(languageTag.split(/[-_]/, 1)[0] ?? "") ?? DEFAULT_STEMMING;
}

export function loadStemmer(stemming: string): Stemmer {
  return stemming === DEFAULT_STEMMING ? require("porter2").stem : require(`@orama/stemmers/${stemming}`).stemmer;
}
