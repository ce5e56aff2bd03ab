import type { Content } from "./types.js";

/** A heading or defined term. It stands in the document's text from `start` to `end`. */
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
}

export function toDocument(url: string, { blocks, ...metadata }: Content): Document {
  const sections: Section[] = [];
  let start = 0;
  for (const { text, level, term, anchor } of blocks) {
    if (level || term) sections.push({ start, end: start + text.length, level: level ?? 0, anchor: anchor ?? null });
    start += text.length + 1;
  }
  return { ...metadata, url, text: blocks.map((block) => block.text).join("\n"), sections };
}
