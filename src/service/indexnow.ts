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

/** How long a caller waits for a key check. */
const PATIENCE_MS = 1_000;
/** Submissions that may wait in memory for one key file. */
const MOST_PENDING = 20;

const QUEUED: Verdict = { status: 200, message: "The URLs that are part of the site have been queued." };
const PENDING: Verdict = { status: 202, message: "The URLs will be queued once the key file has been read." };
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

  async submit(submission: Submission): Promise<Verdict> {
    const claim = claimOf(submission);
    if ("status" in claim) return claim;
    const late = sleep(PATIENCE_MS, PENDING);
    const targets = targetsOn(claim.host, await this.#parts.directory.all());
    const keyed: Target[] = [];
    for (const target of targets) {
      if (await this.#keys.allows(submission.key, "notify", target.site.name)) keyed.push(target);
    }
    if (keyed.length > 0) return this.#queue(keyed, claim);

    const open = targets.find(({ site }) => !audienceOf(site).needsKey);
    const asked = open ?? targets[0];
    const verdict = asked && (await Promise.race([this.#prove(asked, targets, claim, submission.key), late]));
    if (verdict && (open || verdict === QUEUED)) return verdict;
    // A private site gets the answer of an unknown host, and after as long a time.
    await late;
    return FOREIGN;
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
