import type { Clause, Engine, Listing, Profile, Retrieval } from "./engine.js";
import { Recent } from "./recent.js";

const PROFILE_BYTES = 24 * 2 ** 20;
const COMPLETION_BYTES = 2 * 2 ** 20;
/** Roughly what V8 needs to hold an entry, and a term. */
const ENTRY_BYTES = 400;
const TERM_BYTES = 40;

/**
 * Keeps what different queries keep asking an engine for: the profiles of long pages, which are candidates for nearly
 * anything, and the completions of a prefix. All is kept under the epoch of its site's index, so a write outdates it.
 */
export class RememberingEngine implements Engine {
  readonly #engine: Engine;
  readonly #epochOf: (siteId: number) => number | undefined;
  readonly #profiles = new Recent<Profile>(
    PROFILE_BYTES,
    ({ digest, inlinkDigest }) => ENTRY_BYTES + digest.length + (inlinkDigest?.length ?? 0),
  );
  readonly #completions = new Recent<string[]>(COMPLETION_BYTES, (terms) => ENTRY_BYTES + terms.length * TERM_BYTES);

  constructor(engine: Engine, epochOf: (siteId: number) => number | undefined) {
    this.#engine = engine;
    this.#epochOf = epochOf;
  }

  forget(siteId: number): void {
    for (const recent of [this.#profiles, this.#completions]) recent.forget(`${siteId} `);
  }

  async profiles(siteId: number, ids: number[]): Promise<Profile[]> {
    const scope = this.#scope(siteId);
    const profiles: Profile[] = [];
    const unknown: number[] = [];
    for (const id of ids) {
      const known = this.#profiles.get(scope + id);
      if (known) profiles.push(known);
      else unknown.push(id);
    }
    for (const profile of unknown.length > 0 ? await this.#engine.profiles(siteId, unknown) : []) {
      this.#profiles.set(scope + profile.id, profile);
      profiles.push(profile);
    }
    return profiles;
  }

  async completions(siteId: number, prefix: string, limit: number): Promise<string[]> {
    const key = `${this.#scope(siteId)}${limit} ${prefix}`;
    let terms = this.#completions.get(key);
    if (!terms) {
      terms = await this.#engine.completions(siteId, prefix, limit);
      this.#completions.set(key, terms);
    }
    return terms;
  }

  statistics(siteId: number) {
    return this.#engine.statistics(siteId);
  }

  frequencies(siteId: number, clauses: Clause[]) {
    return this.#engine.frequencies(siteId, clauses);
  }

  nearSpellings(siteId: number, word: string, edits: number) {
    return this.#engine.nearSpellings(siteId, word, edits);
  }

  retrieve(siteId: number, retrieval: Retrieval) {
    return this.#engine.retrieve(siteId, retrieval);
  }

  list(siteId: number, match: Clause, listing: Listing) {
    return this.#engine.list(siteId, match, listing);
  }

  tally(siteId: number, match: Clause) {
    return this.#engine.tally(siteId, match);
  }

  #scope(siteId: number): string {
    return `${siteId} ${this.#epochOf(siteId)} `;
  }
}
