import { each, Vocabulary } from "./vocabulary.js";

/** Starts and ends a block of text. */
export const BLOCK = 1;
/** Sits in a line, yet parts the words on either side. */
export const SPACED = 2;
/** Has no content and no end tag. */
export const VOID = 4;
/** Its content is not text that a visitor reads. */
export const SILENT = 8;
/** Often left unclosed on real pages, so it does not count as nesting. */
export const FORMATTING = 16;
/** SVG or MathML, where `/>` closes an element. */
export const FOREIGN = 32;
/** May stand in `<head>`. */
export const HEAD = 64;
/** Can hold a whole part of a page. */
export const CONTAINER = 128;
/** Says something of the page or its links, besides holding text. */
export const NOTABLE = 256;

export interface Tag {
  readonly name: string;
  /** Shared by tags whose end tags close one another. */
  readonly id: number;
  readonly flags: number;
  /** 1 to 6 on a heading, else 0. */
  readonly level: number;
  /** Its start tag ends an open element of these ids, unless one of `within` was opened since. */
  ends: number[];
  within: number[];
}

const FLAGS = [
  ...each("address blockquote caption dd dt figcaption h1 h2 h3 h4 h5 h6 legend li p pre summary", BLOCK),
  ...each("tbody tfoot th thead tr xmp plaintext hgroup frameset noframes", BLOCK),
  ...each("article aside center details dialog dir div dl fieldset figure footer form header", BLOCK | CONTAINER),
  ...each("main menu nav ol search section table td ul", BLOCK | CONTAINER),
  ...each("hr", BLOCK | VOID),
  ...each("br embed", SPACED | VOID),
  ...each("area frame img input", SPACED | VOID | NOTABLE),
  ...each("col param source track wbr", VOID),
  ...each("base link meta", VOID | HEAD | NOTABLE),
  ...each("button label object option optgroup select mi mn mo mtext", SPACED),
  ...each("audio canvas datalist noembed rp rt textarea video annotation annotation-xml", SILENT),
  ...each("iframe", SPACED | SILENT | NOTABLE),
  ...each("script title", SILENT | HEAD | NOTABLE),
  ...each("style template", SILENT | HEAD),
  ...each("noscript", BLOCK | HEAD),
  ...each("html head body", VOID | HEAD | NOTABLE),
  ...each("svg", SPACED | SILENT | FOREIGN),
  ...each("math", SPACED | FOREIGN),
  ...each("a", FORMATTING | NOTABLE),
  ...each("b big code em font i nobr s small strike strong tt u", FORMATTING),
  ...each("abbr bdi bdo cite del dfn ins kbd mark picture q ruby samp span sub sup time var", 0),
];

export function createTag(name: string, id: number, flags: number, level = 0): Tag {
  return { name, id, flags, level, ends: [], within: [] };
}

export function tagId(name: string): number {
  return FLAGS.findIndex(([other]) => other === name);
}

const KNOWN = FLAGS.map(([name, flags], id) =>
  /^h\d$/.test(name) ? createTag(name, tagId("h1"), flags, Number(name[1])) : createTag(name, id, flags),
);

function endsImplicitly(starts: string, ends: string, within: string): void {
  for (const name of starts.split(" ")) {
    const tag = KNOWN[tagId(name)] as Tag;
    tag.ends = ends.split(" ").map(tagId);
    tag.within = within.split(" ").map(tagId);
  }
}

endsImplicitly("li", "li", "ul ol menu dir table");
endsImplicitly("dd dt", "dd dt", "dl table");
endsImplicitly("td th", "td th caption", "table");
endsImplicitly("tr", "tr td th caption", "table");
endsImplicitly("tbody tfoot thead", "tbody tfoot thead tr td th caption", "table");
endsImplicitly("h1 h2 h3 h4 h5 h6", "h1", "div section table");
endsImplicitly("option", "option", "select");
endsImplicitly("optgroup", "optgroup option", "select");
endsImplicitly("rp rt", "rp rt", "ruby");
endsImplicitly("button", "button", "table");
endsImplicitly("a", "a", "table");

export const KNOWN_TAG_COUNT = KNOWN.length;
export const TAGS = new Vocabulary(KNOWN.map((tag) => [tag.name, tag]));
