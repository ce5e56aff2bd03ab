import type { Content } from "./types.js";

/** A heading or defined term, in the document's text from `start` to `end`. The top of a PDF's page is an empty one. */
export interface Section {
  start: number;
  end: number;
  /** 1 to 6 for a heading, 0 for a defined term. */
  level: number;
  anchor: string | null;
}

/** A page as it is stored and searched. */
export interface Document extends Omit<Content, "blocks"> {
  url: string;
  /** One block a line. */
  text: string;
  sections: Section[];
  /** `[start, end]` of each run of blocks that are only links, such as a table of contents. */
  linkLists: [number, number][];
}

export function toDocument(url: string, { blocks, ...metadata }: Content): Document {
  const sections: Section[] = [];
  const linkLists: [number, number][] = [];
  let start = 0;
  for (const { text, level, term, anchor, linked } of blocks) {
    const end = start + text.length;
    // A term that is a bare link points to a definition elsewhere.
    if (level || (term && (anchor || !linked)))
      sections.push({ start, end, level: level ?? 0, anchor: anchor ?? null });
    else if (anchor && anchor !== sections.at(-1)?.anchor) sections.push({ start, end: start, level: 2, anchor });
    else if (linked) {
      const last = linkLists.at(-1);
      if (last?.[1] === start - 1) last[1] = end;
      else linkLists.push([start, end]);
    }
    start = end + 1;
  }
  return { ...metadata, url, text: blocks.map((block) => block.text).join("\n"), sections, linkLists };
}
