// IndexNow: whoever can put a file on a site may notify its URLs.
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../errors.js";
import { audienceOf } from "./audience.js";
import type { KnownSite } from "./directory.js";
import { type Claim, claimOf, type Submission, type Verdict } from "./indexnow-claim.js";
import { KeyFiles } from "./indexnow-keys.js";
import type { KeeperParts } from "./keeper.js";
import type { Keys } from "./keys.js";

export type { Submission, Verdict };

/** A site, and its own origin for a host: that host's, or the one that it redirects to. */
interface Target {
  site: KnownSite;
  origin: string;
}

/** How long the refusal of an unknown host takes, and so the longest that a private site's key check may seem to. */
const FOREIGN_MS = 1_000;
/** Submissions that may wait in memory for one key file. */
const MOST_PENDING = 20;

const QUEUED: Verdict = { status: 200, message: "The URLs that are part of the site have been queued." };
const TOO_MANY: Verdict = { status: 429, message: "Too many key checks for this host. Try again in a minute." };
const FOREIGN: Verdict = {
  status: 422,
  message: "host: no crawled site is on this host, or it is private and the key was not proved.",
};

function targetsOn(host: string, sites: readonly KnownSite[]): Target[] {
  return sites.flatMap((site) => {
    const homes = site.described ? Object.values(site.stored?.memory.homes ?? {}) : [];
    const isOn = (origin: string): boolean => new URL(origin).host === host;
    const home = homes.find(({ origin }) => isOn(origin)) ?? homes.find(({ via }) => via.some(isOn));
    return home ? [{ site, origin: home.origin }] : [];
  });
}

export class IndexNow {
  readonly #parts: KeeperParts;
  readonly #keys: Keys;
  readonly #closing = new AbortController();
  readonly #keyFiles: KeyFiles;
  /** Each with the key file that it waits for, or null once that has been read. */
  readonly #pending = new Map<Promise<Verdict>, string | null>();

  constructor(parts: KeeperParts, keys: Keys) {
    this.#parts = parts;
    this.#keys = keys;
    this.#keyFiles = new KeyFiles(parts.now, this.#closing.signal);
  }

  /** Never gives the protocol's 202, "key check pending": URLs that were acknowledged but not stored could be lost. */
  async submit(submission: Submission): Promise<Verdict> {
    const claim = claimOf(submission);
    if ("status" in claim) return claim;
    const late = sleep(FOREIGN_MS, FOREIGN);
    const targets = targetsOn(claim.host, await this.#parts.directory.all());
    const keyed: Target[] = [];
    for (const target of targets) {
      if (await this.#keys.allows(submission.key, "notify", target.site.name)) keyed.push(target);
    }
    if (keyed.length > 0) return this.#queue(keyed, claim);

    const open = targets.find(({ site }) => !audienceOf(site).needsKey);
    if (open) return this.#prove(open, targets, claim, submission.key);
    // A private site gets the answer of an unknown host, and after as long a time.
    const verdict = targets[0] && (await Promise.race([this.#prove(targets[0], targets, claim, submission.key), late]));
    return verdict === QUEUED ? verdict : late;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled(this.#pending.keys());
  }

  #prove({ site, origin }: Target, targets: Target[], claim: Claim, key: string): Promise<Verdict> | Verdict {
    const url = origin + claim.keyPath;
    const waiting = [...this.#pending.values()].filter((other) => other === url).length;
    const check = waiting < MOST_PENDING && this.#keyFiles.check(site, url, key);
    if (!check) return TOO_MANY;
    const work = check.then((doubt): Verdict | Promise<Verdict> => {
      this.#pending.set(work, null);
      const vouchedFor = targets.filter((target) => target.origin === origin);
      return doubt ? { status: 403, message: `key: ${url} ${doubt}.` } : this.#queue(vouchedFor, claim);
    });
    this.#pending.set(work, url);
    work.finally(() => this.#pending.delete(work)).catch(messageOf);
    return work;
  }

  async #queue(targets: Target[], { paths }: Claim): Promise<Verdict> {
    for (const { site, origin } of targets) {
      const urls = paths.map((path) => origin + path);
      await this.#parts.notifier.accept(urls, site.name);
    }
    return QUEUED;
  }
}
