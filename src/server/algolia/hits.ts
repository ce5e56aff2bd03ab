// A hit as the record that DocSearch and InstantSearch read.
import type { Hit } from "../../search/types.js";

type Ranges = Hit["highlights"];

/** InstantSearch and Autocomplete name themselves by these tags. They do their own escaping, and then swap the tags. */
const PLACEHOLDER = /__\/?(?:ais|aa)-highlight__/g;
/** Spelt as DocSearch decodes them again for its headings. */
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#039;" };

/** Writes crawled text so that the front end that is asking shows it as text. */
export class Marker {
  readonly #tags: [string, string];
  readonly #escapesItself: boolean;

  constructor({ highlightPreTag, highlightPostTag }: { highlightPreTag: string; highlightPostTag: string }) {
    this.#tags = [highlightPreTag, highlightPostTag];
    this.#escapesItself = highlightPreTag.match(PLACEHOLDER)?.[0] === highlightPreTag;
  }

  /** Plain attributes are escaped too: DocSearch writes those of its recent searches into the page as HTML. */
  text(text: string): string {
    if (this.#escapesItself) return text.replace(PLACEHOLDER, " ");
    return text.replace(/[&<>"']/g, (character) => ENTITIES[character] ?? "");
  }

  marked(text: string, ranges: Ranges = []) {
    let value = "";
    let at = 0;
    const matchedWords = new Set<string>();
    for (const [start, end] of ranges) {
      const word = this.text(text.slice(start, end));
      value += this.text(text.slice(at, start)) + this.#tags[0] + word + this.#tags[1];
      matchedWords.add(word.toLowerCase());
      at = end;
    }
    value += this.text(text.slice(at));
    return { value, matchLevel: ranges.length > 0 ? "full" : "none", matchedWords: [...matchedWords] };
  }
}

/** The heading that DocSearch lists a hit under: the page's own `lvl0` field, else its folder, else its site. */
function groupOf({ fields, site }: Hit): string {
  const folder = fields?.section?.[0]?.replace(/[-_]+/g, " ").trim();
  return fields?.lvl0?.[0] ?? (folder ? folder.replace(/^./u, (first) => first.toUpperCase()) : site);
}

/** DocSearch shows the attribute that `type` names, so it names the one that matched. */
function typeOf({ section, titleHighlights, headingHighlights, highlights }: Hit): string {
  if (section && headingHighlights?.length) return "lvl2";
  return highlights.length > 0 && (section || !titleHighlights?.length) ? "content" : "lvl1";
}

export function recordOf(hit: Hit, marker: Marker) {
  const { url, section, snippet, fields = {} } = hit;
  const group = groupOf(hit);
  const title = hit.title || url;
  const anchor = section?.anchor ? encodeURIComponent(section.anchor.toWellFormed()) : null;
  const lvl1 = marker.marked(title, hit.titleHighlights);
  const lvl2 = section && marker.marked(section.heading, hit.headingHighlights);
  const highlighted = {
    title: lvl1,
    content: marker.marked(snippet, hit.highlights),
    hierarchy: { lvl0: marker.marked(group), lvl1, ...(lvl2 && { lvl2 }) },
  };
  const attributes = Object.entries(fields).map(([name, values]) => [name, values.map((value) => marker.text(value))]);
  return {
    ...Object.fromEntries(attributes),
    objectID: url,
    url: anchor ? `${url}#${anchor}` : url,
    url_without_anchor: url,
    anchor,
    type: typeOf(hit),
    title: marker.text(title),
    content: marker.text(snippet),
    date: hit.date,
    image: hit.image,
    hierarchy: {
      lvl0: marker.text(group),
      lvl1: marker.text(title),
      lvl2: section && marker.text(section.heading),
      lvl3: null,
      lvl4: null,
      lvl5: null,
      lvl6: null,
    },
    _highlightResult: highlighted,
    _snippetResult: highlighted,
  };
}
