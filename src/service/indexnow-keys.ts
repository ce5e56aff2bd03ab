// Reads IndexNow key files. Anyone may ask for one, so how often a site is asked is bounded here.
import { createFetcher } from "../fetch/fetcher.js";
import { networkOf } from "../fetch/sign-in/access.js";
import { originOf } from "../site/url.js";
import { describedOf, type KnownSite } from "./directory.js";

/** Null if the file holds the key, and otherwise why not. */
export type Doubt = string | null;

interface Check {
  doubt: Promise<Doubt>;
  isProved: boolean;
  until: number;
}

const MINUTE_MS = 60_000;
const PROOF_MS = 60 * MINUTE_MS;
const CHECKS_PER_MINUTE = 10;
const MOST_PROOFS = 1_000;
const KEY_FILE_BYTES = 1_024;
const TIMEOUT_MS = 10_000;

/** Sends no credentials and follows no redirect. */
async function readKey(site: KnownSite, url: string, key: string, signal: AbortSignal): Promise<Doubt> {
  const fetcher = createFetcher({
    ...(await networkOf(describedOf(site).settings)),
    publicOrigins: site.stored?.memory.publicOrigins,
    signal,
  });
  const deadline = setTimeout(fetcher.close, TIMEOUT_MS);
  const answer = await fetcher.fetch({
    url,
    wantsBody: (headers) => Number(headers["content-length"] ?? 0) <= KEY_FILE_BYTES,
  });
  clearTimeout(deadline);
  await fetcher.close();
  // A failure's own words could tell a stranger of the network that this server is on.
  if (answer.kind === "failure") return "could not be fetched";
  if (answer.status !== 200) return `answered ${answer.status}`;
  const text = new TextDecoder().decode(answer.body?.subarray(0, KEY_FILE_BYTES));
  return text.trim() === key ? null : "does not hold the key";
}

export class KeyFiles {
  readonly #now: () => number;
  readonly #signal: AbortSignal;
  /** By the file's URL and the key, oldest first. */
  readonly #checks = new Map<string, Check>();
  /** For each origin, when the last minute's checks began. */
  readonly #asked = new Map<string, number[]>();

  constructor(now: () => number, signal: AbortSignal) {
    this.#now = now;
    this.#signal = signal;
  }

  /** Undefined when the site has been asked often enough for now. */
  check(site: KnownSite, url: string, key: string): Promise<Doubt> | undefined {
    const [now, id] = [this.#now(), `${url} ${key}`];
    const earlier = this.#checks.get(id);
    if (earlier && now < earlier.until) return earlier.doubt;
    // Renewing a proof needs no turn, so that strangers cannot shut the owner out.
    if (!earlier?.isProved && !this.#takeTurn(originOf(url), now)) return undefined;

    const doubt = readKey(site, url, key, this.#signal).catch(() => "could not be fetched");
    const check: Check = { doubt, isProved: false, until: now + MINUTE_MS };
    void doubt.then((found) => {
      if (found === null) Object.assign(check, { isProved: true, until: now + PROOF_MS });
    });
    this.#checks.delete(id);
    this.#checks.set(id, check);
    let surplus = [...this.#checks.values()].filter(({ isProved }) => isProved).length - MOST_PROOFS;
    for (const [other, { isProved, until }] of this.#checks) {
      if (isProved ? surplus-- > 0 : until <= now) this.#checks.delete(other);
    }
    return doubt;
  }

  #takeTurn(origin: string, now: number): boolean {
    const recent = (this.#asked.get(origin) ?? []).filter((at) => now - at < MINUTE_MS);
    if (recent.length >= CHECKS_PER_MINUTE) return false;
    this.#asked.set(origin, [...recent, now]);
    return true;
  }
}
