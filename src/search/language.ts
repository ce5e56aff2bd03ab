// Many pages declare no language. Their commonest words tell it well enough to choose a stemmer.

const COMMON_WORDS = Object.entries({
  en: "the and of to is that with for this are be it from which can you",
  ar: "في من على أن إلى هذه هذا التي أو عن مع لا",
  da: "og af at er til på som med det ikke kan for den har være eller fra hvad nogle efter blive bliver",
  de: "der die das und ist nicht von zu mit den ein eine für auf werden wird sich auch",
  es: "el la los las de que y en un una es por para con del se como más",
  fi: "ja on ei että joka ovat myös tai kun oli sekä mutta voi jos kanssa",
  fr: "le la les de des et est un une que pour dans du qui sur pas sont avec",
  hu: "az és hogy nem egy van meg vagy csak már ez mint kell",
  id: "yang dan untuk dengan ini dari tidak akan pada dalam adalah dapat atau",
  it: "il la di che è un una per con non del della sono gli le nel più anche",
  nb: "og av å er til på som med det ikke kan for den har være eller fra hva noen etter bli blir",
  nl: "de het een van en dat niet voor met zijn op te worden wordt ook naar",
  pt: "os de que um uma é para com não da dos em por mais são ao pelo",
  ro: "și şi de în este cu care pentru nu să sunt pe din la un sau",
  ru: "и в не на что с по для это как из или к если при",
  sv: "och av att är till på som med det inte kan för den har vara eller från ett",
  tr: "ve bir bu için ile olarak daha veya gibi olan çok değil ancak",
}).map(([language, words]) => ({ language, words: words.split(" ") }));

const SAMPLE_CHARS = 1_500;
/** Fewer different ones could be names, or abbreviations in code. */
const TELLING_WORDS = 4;
/** Pages in other languages quote English far more than the reverse. */
const ENGLISH_WORTH = 0.5;

const SHORT_WORD = /(?<!\S)\S{1,6}(?!\S)/g;
const LANGUAGES_OF = new Map<string, string[]>();
for (const { language, words } of COMMON_WORDS) {
  for (const word of words) LANGUAGES_OF.set(word, [...(LANGUAGES_OF.get(word) ?? []), language]);
}

/** An ISO 639-1 code, or empty when the text does not tell. */
export function guessLanguage(text: string): string {
  const start = Math.max(0, (text.length - SAMPLE_CHARS) >> 1);
  const seen = new Map<string, { words: Set<string>; uses: number }>();
  for (const word of text
    .slice(start, start + SAMPLE_CHARS)
    .toLowerCase()
    .match(SHORT_WORD) ?? []) {
    for (const language of LANGUAGES_OF.get(word) ?? []) {
      const tally = seen.get(language) ?? { words: new Set(), uses: 0 };
      seen.set(language, tally);
      tally.words.add(word);
      tally.uses += language === "en" ? ENGLISH_WORTH : 1;
    }
  }
  let best = { language: "", uses: 0 };
  for (const { language } of COMMON_WORDS) {
    const { words, uses = 0 } = seen.get(language) ?? {};
    if (words && words.size >= TELLING_WORDS && uses > best.uses) best = { language, uses };
  }
  return best.language;
}
