import { digestEntries, HASH_MASK, KIND_SHIFT, MAX_ENTRIES, Span } from "./digest.js";
import type { Profile, SiteStatistics } from "./engine.js";
import { formsHash } from "./entry.js";
import type { QueryWord } from "./plan.js";
import { hashOf } from "./words.js";

/** Offsets into a page's text: a passage that matches, and the heading that it stands under (-1 for none). */
export interface Place {
  offset: number;
  section: number;
  score: number;
}

/** How well a page answers a query. Every measure runs from 0 to 1. */
export interface Evidence {
  /** BM25 of the whole page. */
  text: number;
  /** BM25 of its best section. */
  section: number;
  /** Neighbours in the query are neighbours in the page. */
  proximity: number;
  /** The title is the query, inflections and all. */
  exactTitle: number;
  /** By kind of span: the greatest share of the query that one span holds. */
  share: Float64Array;
  /** By kind of span: the same, less for each other word in the span. */
  fit: Float64Array;
  /** The best passages, best first. */
  places: Place[];
}

export const TUNING = { k1: 1.2, b: 0.6, part: 0.4, linkList: 0.3, sectionWords: 150, fitSlack: 0.5, lead: 1 };
/** One bit of a number stands for each word. */
const RANKED_WORDS = 30;
const PLACES = 3;
const KINDS = 16;

/** For each hash, 1 + the index of the query word that has it. Filled for one reading at a time. */
const slots = new Uint8Array(HASH_MASK + 1);

const saturate = (count: number, half: number) => count / (count + half);

/** Reads the digests of candidates for one query. */
export class EvidenceReader {
  readonly #hashes: number[][];
  readonly #inlinkHashes: number[][];
  /** Inverse document frequencies that add up to 1. */
  readonly #weights: number[];
  readonly #forms: number;
  readonly #averageWords: number;

  constructor(queryWords: QueryWord[], site: SiteStatistics) {
    const distinct = [...new Map(queryWords.map((word) => [word.terms[0] ?? word.form, word])).values()];
    const words = distinct.slice(0, RANKED_WORDS);
    const hashes = (terms: string[]) => terms.map((term) => hashOf(term) & HASH_MASK);
    this.#hashes = words.map((word) => hashes(word.terms.length > 0 ? word.terms : word.parts));
    this.#inlinkHashes = words.map((word) => hashes(word.inlinkTerms));
    const rarities = words.map(({ pages }) => Math.log((site.pages + 1) / (Math.min(pages, site.pages) + 0.5)));
    const sum = rarities.reduce((a, b) => a + b, 0);
    this.#weights = rarities.map((rarity) => rarity / sum);
    this.#forms = formsHash(queryWords) & HASH_MASK;
    this.#averageWords = site.words / site.pages || 1;
  }

  read(profile: Profile): Evidence {
    const evidence: Evidence = {
      text: 0,
      section: 0,
      proximity: 0,
      exactTitle: 0,
      share: new Float64Array(KINDS),
      fit: new Float64Array(KINDS),
      places: [],
    };
    if (profile.inlinkDigest) this.#scan(profile.inlinkDigest, this.#inlinkHashes, 0, evidence);
    this.#scan(profile.digest, this.#hashes, profile.words, evidence);
    return evidence;
  }

  #scan(digest: Uint8Array, hashes: number[][], pageWords: number, evidence: Evidence): void {
    for (const [index, each] of hashes.entries()) for (const hash of each) slots[hash] = index + 1;
    const entries = digestEntries(digest);
    const weights = this.#weights;
    const counts = weights.map(() => 0);
    const sectionCounts = weights.map(() => 0);
    const pairs = weights.map(() => 0);
    let offset = 0;
    let section = -1;
    let sectionStart = 0;
    let sectionMatched = false;
    let headingWords = 0;
    const endSection = (at: number) => {
      const score = this.#bm25(sectionCounts, (at - sectionStart) / TUNING.sectionWords);
      evidence.section = Math.max(evidence.section, score);
      sectionCounts.fill(0);
      sectionMatched = false;
    };

    for (let at = 0; at < entries.length; ) {
      const kind = (entries[at] as number) >> KIND_SHIFT;
      const start = at + 2;
      const end = start + ((entries[at] as number) & MAX_ENTRIES);
      offset += entries[at + 1] as number;
      if (kind === Span.heading || kind === Span.anchoredTerm) {
        if (sectionMatched) endSection(at);
        section = offset;
        sectionStart = at;
        headingWords = 0;
      }
      at = end;
      if (kind === Span.titleForms) {
        if ((entries[start] as number) >> 1 === this.#forms && evidence.share[Span.title]) evidence.exactTitle = 1;
        continue;
      }
      let first = start;
      while (first < end && slots[(entries[first] as number) >> 1] === 0) first++;
      if (first === end) continue;

      const counted = kind <= Span.term || kind === Span.description;
      let found = 0;
      let whole = 0;
      let adjacent = 0;
      for (let next = first, last = -1, lastAt = 0; next < end; next++) {
        const entry = entries[next] as number;
        const word = (slots[entry >> 1] as number) - 1;
        if (word < 0) continue;
        found |= 1 << word;
        if ((entry & 1) === 0) whole |= 1 << word;
        if (counted || kind === Span.title) {
          const worth = (entry & 1 ? TUNING.part : 1) * (kind === Span.linkList ? TUNING.linkList : 1);
          const gap = next - lastAt + (word === last + 1 ? 0 : 1);
          const closeness = last >= 0 && Math.abs(word - last) === 1 ? 1 / (gap * gap) : 0;
          (pairs[Math.max(word, last)] as number) += worth * closeness;
          adjacent += closeness;
          (counts[word] as number) += worth;
          if (counted) (sectionCounts[word] as number) += worth;
          sectionMatched = true;
        }
        last = word;
        lastAt = next;
      }

      const share = this.#share(found, whole);
      const fit = kind > Span.linkList ? share * share * fitOf(entries, start, end) : 0;
      evidence.share[kind] = Math.max(evidence.share[kind] as number, share);
      evidence.fit[kind] = Math.max(evidence.fit[kind] as number, fit);
      if (kind <= Span.term) {
        const inContext = this.#share(found | headingWords, whole | headingWords);
        const score = (share + inContext + fit + 0.5 * saturate(adjacent, 1)) * (kind === Span.linkList ? 0.7 : 1);
        keepPlace(evidence.places, offset, section, score);
        if (offset === section) headingWords = whole;
      }
    }
    if (sectionMatched) endSection(entries.length);
    for (const each of hashes) for (const hash of each) slots[hash] = 0;

    const length = pageWords / this.#averageWords;
    evidence.text = this.#bm25(counts, length);
    evidence.proximity = pairs.reduce(
      (sum, count, word) => sum + Math.min(weights[word] ?? 0, weights[word - 1] ?? 0) * 2 * saturate(count, 1),
      0,
    );
  }

  #bm25(counts: number[], relativeLength: number): number {
    const half = TUNING.k1 * (1 - TUNING.b + TUNING.b * relativeLength);
    let score = 0;
    for (let word = 0; word < counts.length; word++) {
      score += (this.#weights[word] as number) * saturate(counts[word] as number, half);
    }
    return score;
  }

  #share(found: number, whole: number): number {
    let share = 0;
    for (let word = 0; found >> word !== 0; word++) {
      if ((found >> word) & 1) share += (this.#weights[word] as number) * ((whole >> word) & 1 ? 1 : 0.7);
    }
    return share;
  }
}

/** How much of a name the query's words make up. Early words weigh more: a signature names its subject first. */
function fitOf(entries: Uint16Array, start: number, end: number): number {
  let matched = 0;
  let total = 0;
  for (let at = start, position = 0; at < end; position++) {
    const whole = slots[(entries[at++] as number) >> 1] !== 0;
    let parts = 0;
    let matchedParts = 0;
    for (; at < end && (entries[at] as number) & 1; at++, parts++) {
      if (slots[(entries[at] as number) >> 1] !== 0) matchedParts++;
    }
    const weight = 1 / (1 + position * TUNING.lead);
    const worth = whole ? 1 : matchedParts / (parts || 1);
    matched += weight * worth;
    total += weight * (worth + (1 - worth) * TUNING.fitSlack);
  }
  return matched / total;
}

function keepPlace(places: Place[], offset: number, section: number, score: number): void {
  let at = places.length;
  while (at > 0 && (places[at - 1] as Place).score < score) at--;
  if (at === PLACES) return;
  places.splice(at, 0, { offset, section, score });
  if (places.length > PLACES) places.pop();
}
