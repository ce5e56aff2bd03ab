import { ARTICLE, FURNITURE, HIDDEN, MAIN, MARGIN, NAVIGATION } from "./roles.js";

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
  /** By its markup alone, it lies in navigation or the like rather than in content. */
  peripheral: boolean;
}

export interface LinkSpan {
  href: string;
  start: number;
  end: number;
  /** What its image says, for a link without text. Empty outside the content. */
  alt: string;
  /** The line it starts in, or -1 where text is not read. */
  line: number;
}

export function createRegion(roles: number, first: number, depth: number, parent?: Region): Region {
  const within = parent ? parent.roles | parent.within : 0;
  const peripheral =
    !(roles & (MAIN | ARTICLE)) && Boolean(roles & (HIDDEN | NAVIGATION | MARGIN | FURNITURE) || parent?.peripheral);
  return { roles, within, holds: 0, first, end: first, parent, depth, peripheral };
}

export function isLinked(line: Line): boolean {
  return line.linkChars >= 0.8 * (line.end - line.start);
}
