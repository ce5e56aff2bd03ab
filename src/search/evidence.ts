import { digestEntries, HASH_MASK, KIND_SHIFT, MAX_ENTRIES, Span } from "./digest.js";
import type { Profile, SiteStatistics } from "./engine.js";
import { nameKey } from "./keys.js";
import type { Wording } from "./plan.js";
import { hashOf } from "./words.js";

/** Offsets into a page's text: a passage that matches, and the heading that it stands under (-1 for none). */
export interface Place {
  offset: number;
  section: number;
  score: number;
}

/** How well a page answers a query. Every measure runs from 0 to about 1. */
export interface Evidence {
  /** BM25 of the whole page. */
  text: number;
  /** BM25 of its best section. */
  section: number;
  /** Neighbours in the query are neighbours in the page. */
  proximity: number;
  /** The title is the query, inflections and all. */
  exactTitle: boolean;
  /** The title is a part of a short query, as "String" is of "String.format". */
  titleInQuery: boolean;
  /** A qualified name is the end of the page's path; or it is its title and then one of its headings. */
  namesPage: boolean;
  namesMember: boolean;
  /** By kind of span: how nearly the best one is the query and nothing else. */
  fit: number[];
  /** The best passages, best first. */
  places: Place[];
}

const BM25_K1 = 1.2;
const BM25_B = 0.75;
const USUAL_SECTION_WORDS = 150;
/** What an occurrence counts for inside an identifier, or in a list of links. */
const PART_WORTH = 0.25;
const LINK_LIST_WORTH = 0.3;
/** Once every word has occurred this often, more text tells nothing: only the page's names are read on. */
const ENOUGH_OCCURRENCES = 40;
/** One bit of a number stands for each word. */
const RANKED_WORDS = 30;
const QUALIFIED_NAME_WORDS = 4;
const PLACES = 3;
/** Above any other place's. */
const MEMBER_SCORE = 4;

/** For each hash, 1 + the index of the query word that has it. Filled for one reading at a time. */
const slots = new Uint8Array(HASH_MASK + 1);

const saturate = (count: number, half: number) => count / (count + half);

/** Runs on over the headers of spans, where a chance match does no harm. Most spans are too short for a loop each. */
function nextMatch(entries: Uint16Array, table: Uint8Array, start: number): number {
  const slotAt = (at: number) => table[(entries[at] as number) >> 1] as number;
  let at = start;
  while (at + 4 <= entries.length && (slotAt(at) | slotAt(at + 1) | slotAt(at + 2) | slotAt(at + 3)) === 0) at += 4;
  while (at < entries.length && slotAt(at) === 0) at++;
  return at;
}

/** How much of a name the query's words make up. Early words weigh more: a signature names its subject first. */
function coverage(entries: Uint16Array, start: number, end: number): number {
  let matched = 0;
  let total = 0;
  for (let at = start, position = 1; at < end; position++) {
    const whole = slots[(entries[at++] as number) >> 1] !== 0;
    let parts = 0;
    let matchedParts = 0;
    for (; at < end && (entries[at] as number) & 1; at++, parts++) {
      if (slots[(entries[at] as number) >> 1] !== 0) matchedParts++;
    }
    const worth = whole ? 1 : matchedParts / (parts || 1);
    matched += worth / position;
    total += (1 + worth) / 2 / position;
  }
  return matched / total;
}

function endsInQuery(entries: Uint16Array, words: number): boolean {
  const last = entries.filter((entry) => (entry & 1) === 0).slice(-words);
  return last.length === words && last.every((entry, word) => slots[entry >> 1] === word + 1);
}

/** The running counts of one page's reading. */
class Tally {
  readonly fit: number[] = new Array(Object.keys(Span).length).fill(0);
  readonly places: Place[] = [];
  readonly counts: Float64Array;
  /** For each word, how often it stood near the one before it in the query. */
  readonly pairs: Float64Array;
  bestSection = 0;
  hasName = false;
  titleInQuery = false;
  namesPage = false;
  namesMember = false;
  /** The title names what the query's last word is a member of. */
  #isOwner = false;
  readonly #qualified: boolean;
  readonly #weights: number[];
  readonly #sectionCounts: Float64Array;
  /** Bits of the words that the page has often enough, and that the section's heading has. */
  #plentiful = 0;
  #inHeading = 0;
  #section = -1;

  constructor(weights: number[], qualified: boolean) {
    this.#qualified = qualified && weights.length > 1;
    this.#weights = weights;
    const words = weights.length;
    const numbers = new Float64Array(words * 3);
    this.counts = numbers.subarray(0, words);
    this.pairs = numbers.subarray(words, words * 2);
    this.#sectionCounts = numbers.subarray(words * 2);
  }

  read(entries: Uint16Array, nameHash: number): void {
    const everyWord = 2 ** this.#weights.length - 1;
    let offset = 0;
    let sectionStart = 0;
    let matched = false;
    for (let at = 0, match = 0; at < entries.length; ) {
      const kind = (entries[at] as number) >> KIND_SHIFT;
      const start = at + 2;
      offset += entries[at + 1] as number;
      at = start + ((entries[at] as number) & MAX_ENTRIES);
      if (kind <= Span.linkList) {
        if (this.#plentiful === everyWord) continue;
      } else if (kind === Span.heading || kind === Span.anchoredTerm) {
        if (matched) this.#endSection(start - sectionStart);
        matched = false;
        sectionStart = start;
        this.#section = offset;
        this.#inHeading = 0;
      } else if (kind === Span.name) {
        this.hasName ||= (entries[start] as number) >> 1 === nameHash;
        continue;
      } else if (kind === Span.path) {
        this.namesPage ||= this.#qualified && endsInQuery(entries.subarray(start, at), this.#weights.length);
        continue;
      }
      if (match < start) match = nextMatch(entries, slots, start);
      if (match >= at) continue;
      this.#span(kind, offset, entries, start, at);
      matched = true;
    }
    if (matched) this.#endSection(entries.length - sectionStart);
  }

  bm25(counts: Float64Array, relativeLength: number): number {
    const half = BM25_K1 * (1 - BM25_B + BM25_B * relativeLength);
    let score = 0;
    for (let word = 0; word < counts.length; word++) {
      score += (this.#weights[word] as number) * saturate(counts[word] as number, half);
    }
    return score;
  }

  #endSection(words: number): void {
    this.bestSection = Math.max(this.bestSection, this.bm25(this.#sectionCounts, words / USUAL_SECTION_WORDS));
    for (let word = 0; word < this.#sectionCounts.length; word++) this.#sectionCounts[word] = 0;
  }

  #span(kind: number, offset: number, entries: Uint16Array, start: number, end: number): void {
    const inText = kind <= Span.term;
    const counted = inText || kind === Span.description || kind === Span.title;
    let found = 0;
    let whole = 0;
    let adjacent = 0;
    for (let at = start, last = -2, lastAt = 0; at < end; at++) {
      const entry = entries[at] as number;
      const word = (slots[entry >> 1] as number) - 1;
      if (word < 0) continue;
      found |= 1 << word;
      if ((entry & 1) === 0) whole |= 1 << word;
      if (!counted) continue;
      const worth = (entry & 1 ? PART_WORTH : 1) * (kind === Span.linkList ? LINK_LIST_WORTH : 1);
      if (Math.abs(word - last) === 1) {
        const gap = at - lastAt + (word > last ? 0 : 1);
        (this.pairs[Math.max(word, last)] as number) += worth / (gap * gap);
        adjacent += 1 / (gap * gap);
      }
      (this.counts[word] as number) += worth;
      if ((this.counts[word] as number) >= ENOUGH_OCCURRENCES) this.#plentiful |= 1 << word;
      if (kind !== Span.title) (this.#sectionCounts[word] as number) += worth;
      last = word;
      lastAt = at;
    }

    const share = this.#share(found, whole);
    const covered = kind > Span.linkList ? coverage(entries, start, end) : 0;
    const fit = share * share * covered;
    if (kind === Span.title && covered === 1 && whole !== 0 && share < 0.999) this.titleInQuery = true;
    if (fit > (this.fit[kind] as number)) this.fit[kind] = fit;
    const lastWord = 1 << (this.#weights.length - 1);
    const alone = this.#qualified && covered === 1;
    if (alone && kind === Span.title && whole & (lastWord >> 1) && whole < lastWord) this.#isOwner = true;
    const isMember = alone && this.#isOwner && whole === lastWord && offset === this.#section && inText;
    this.namesMember ||= isMember;
    if (inText || kind === Span.signature) {
      const inContext = this.#share(found | this.#inHeading, whole | this.#inHeading);
      const score = share + inContext + fit * (kind === Span.signature ? 0.5 : 1) + saturate(adjacent, 1) / 2;
      this.#keepPlace(offset, isMember ? MEMBER_SCORE : kind === Span.linkList ? score * 0.7 : score);
      if (offset === this.#section) this.#inHeading = whole;
    }
  }

  #share(found: number, whole: number): number {
    let share = 0;
    for (let word = 0; found >> word !== 0; word++) {
      if ((found >> word) & 1) share += (this.#weights[word] as number) * ((whole >> word) & 1 ? 1 : 0.7);
    }
    return share;
  }

  #keepPlace(offset: number, score: number): void {
    const { places } = this;
    let at = places.length;
    while (at > 0 && (places[at - 1] as Place).score < score) at--;
    if (at === PLACES) return;
    places.splice(at, 0, { offset, section: this.#section, score });
    if (places.length > PLACES) places.pop();
  }
}

/** Reads the digests of candidates for one query. */
export class EvidenceReader {
  readonly #hashes: number[][];
  readonly #inlinkHashes: number[][];
  /** Inverse document frequencies that add up to 1. */
  readonly #weights: number[];
  readonly #nameHash: number;
  readonly #averageWords: number;
  readonly #qualified: boolean;

  constructor({ words: queryWords, name, qualified = false }: Wording, site: SiteStatistics) {
    this.#qualified = qualified;
    const distinct = new Map(queryWords.map((word) => [word.terms[0] ?? word.form, word]));
    const words = [...distinct.values()].slice(0, RANKED_WORDS);
    const hashes = (terms: string[]) => terms.map((term) => hashOf(term) & HASH_MASK);
    this.#hashes = words.map((word) => hashes(word.terms));
    this.#inlinkHashes = words.map((word) => hashes(word.inlinkTerms));
    const rarities = words.map(({ pages }) => Math.log((site.pages + 1) / (Math.min(pages, site.pages) + 0.5)));
    const sum = rarities.reduce((a, b) => a + b, 0);
    this.#weights = rarities.map((rarity) => rarity / sum);
    this.#nameHash = hashOf(nameKey(name)) & HASH_MASK;
    this.#averageWords = site.words / site.pages || 1;
  }

  read({ digest, inlinkDigest, words }: Profile): Evidence {
    const weights = this.#weights;
    const tally = new Tally(weights, this.#qualified);
    if (inlinkDigest) this.#readInto(tally, inlinkDigest, this.#inlinkHashes);
    this.#readInto(tally, digest, this.#hashes);
    let proximity = 0;
    for (let word = 1; word < weights.length; word++) {
      const weight = Math.min(weights[word] as number, weights[word - 1] as number);
      proximity += 2 * weight * saturate(tally.pairs[word] as number, 1);
    }
    return {
      text: tally.bm25(tally.counts, words / this.#averageWords),
      section: tally.bestSection,
      proximity,
      exactTitle: tally.hasName && tally.fit[Span.title] !== 0,
      titleInQuery: tally.titleInQuery && weights.length <= QUALIFIED_NAME_WORDS,
      namesPage: tally.namesPage,
      namesMember: tally.namesMember,
      fit: tally.fit,
      places: tally.places,
    };
  }

  #readInto(tally: Tally, digest: Uint8Array, hashes: number[][]): void {
    for (const [index, each] of hashes.entries()) for (const hash of each) slots[hash] = index + 1;
    tally.read(digestEntries(digest), this.#nameHash);
    for (const each of hashes) for (const hash of each) slots[hash] = 0;
  }
}
