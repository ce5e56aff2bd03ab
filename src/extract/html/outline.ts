/** A page as read, before any of it is judged. Offsets are into `text`. */
export interface Outline {
  text: string;
  lines: Line[];
  /** In the order they open, so each comes after the one around it. */
  regions: Region[];
  links: LinkSpan[];
}

/** The text of one block. */
export interface Line {
  start: number;
  end: number;
  linkChars: number;
  /** 1 to 6 on a heading, else 0. */
  level: number;
  term: boolean;
  anchor: string;
}

/** An element that holds the lines from `first` up to `end`. */
export interface Region {
  roles: number;
  /** The roles of all the regions around it, and of all those inside it. */
  within: number;
  holds: number;
  first: number;
  end: number;
  parent: Region | undefined;
  /** Its depth among the open elements. */
  depth: number;
}

export interface LinkSpan {
  href: string;
  start: number;
  end: number;
  /** What its image says, for a link without text. */
  alt: string;
  /** The line it starts in, or -1 where text is not read. */
  line: number;
}

export function isLinked(line: Line): boolean {
  return line.linkChars >= 0.8 * (line.end - line.start);
}
