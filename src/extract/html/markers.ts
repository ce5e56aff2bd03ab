/** What a comment asks of the text and links after it. */
export interface Marker {
  index?: boolean;
  follow?: boolean;
  /** It bounds a region to include, so text before the first such region is left out. */
  includes?: boolean;
}

export const MARKER_CHARS = 80;

const MARKERS = new Map<string, Marker>([
  ["googleoff:index", { index: false }],
  ["googleon:index", { index: true }],
  ["googleoff:all", { index: false, follow: false }],
  ["googleon:all", { index: true, follow: true }],
  ["keyoti_search_ignore_begin", { index: false }],
  ["keyoti_search_ignore_end", { index: true }],
  ["eri-no-index", { index: false }],
  ["/eri-no-index", { index: true }],
  ["eri-no-follow", { follow: false }],
  ["/eri-no-follow", { follow: true }],
  ["noindex", { index: false }],
  ["endnoindex", { index: true }],
  ["/noindex", { index: true }],
  ["typo3search_begin", { index: true, includes: true }],
  ["typo3search_end", { index: false, includes: true }],
  ["robotscontent=noindex", { index: false }],
  ["robotscontent=nofollow", { follow: false }],
  ["robotscontent=noindex,nofollow", { index: false, follow: false }],
  ["robotscontent=none", { index: false, follow: false }],
  ["/robots", { index: true, follow: true }],
]);

/** Recognises the comments with which other search tools are told to skip part of a page. */
export function markerOf(comment: string): Marker | undefined {
  return MARKERS.get(comment.replace(/[\s"']+/g, "").toLowerCase());
}
