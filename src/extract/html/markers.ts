import { ATTRIBUTE, type Attributes } from "./attributes.js";

/** What a comment asks of the text and links after it. */
interface Marker {
  index?: boolean;
  follow?: boolean;
  /** Whether the wording of a link counts for its target. */
  credit?: boolean;
  /** It bounds a region to include, so text before the first such region is left out. */
  includes?: boolean;
}

const MARKER_CHARS = 80;

const MARKERS = new Map<string, Marker>([
  ["googleoff:index", { index: false }],
  ["googleon:index", { index: true }],
  ["googleoff:all", { index: false, follow: false }],
  ["googleon:all", { index: true, follow: true, credit: true }],
  ["googleoff:anchor", { credit: false }],
  ["googleon:anchor", { credit: true }],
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
  // DokuWiki's templates put these around the page proper.
  ["wikipagestart", { index: true, includes: true }],
  ["wikipagestop", { index: false, includes: true }],
  ["robotscontent=noindex", { index: false }],
  ["robotscontent=nofollow", { follow: false }],
  ["robotscontent=noindex,nofollow", { index: false, follow: false }],
  ["robotscontent=none", { index: false, follow: false }],
  ["/robots", { index: true, follow: true }],
]);

const ELASTIC_EXCLUDE = ATTRIBUTE["data-elastic-exclude"];
const ELASTIC = ELASTIC_EXCLUDE | ATTRIBUTE["data-elastic-include"];

/** Recognises the comments with which other search tools are told to skip part of a page. */
export function markerOf(source: string, start: number, end: number): Marker | undefined {
  if (end - start > MARKER_CHARS) return undefined;
  return MARKERS.get(
    source
      .slice(start, end)
      .replace(/[\s"']+/g, "")
      .toLowerCase(),
  );
}

/** What the markers so far ask of the text and links at this point of the page. */
export class Switches {
  index = true;
  follow = true;
  credit = true;
  #indexByComment = true;
  /** The depths at which Elastic's attributes turned indexing off, on again, and so on: the nearest one wins. */
  readonly #turns: number[] = [];
  #lastTurn = 0;

  set(marker: Marker): void {
    this.#indexByComment = marker.index ?? this.#indexByComment;
    this.follow = marker.follow ?? this.follow;
    this.credit = marker.credit ?? this.credit;
    this.#update();
  }

  open(attributes: Attributes, depth: number): void {
    if (!attributes.has(ELASTIC) || attributes.has(ELASTIC_EXCLUDE) === (this.#turns.length % 2 === 1)) return;
    this.#turns.push(depth);
    this.#update();
  }

  close(depth: number): void {
    while (depth <= this.#lastTurn) {
      this.#turns.pop();
      this.#update();
    }
  }

  #update(): void {
    this.#lastTurn = this.#turns.at(-1) ?? 0;
    this.index = this.#indexByComment && this.#turns.length % 2 === 0;
  }
}
