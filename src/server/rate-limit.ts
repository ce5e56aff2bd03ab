const MINUTE_MS = 60_000;
const CLIENTS_PER_GENERATION = 20_000;

interface Bucket {
  tokens: number;
  at: number;
}

/** Token buckets that hold a minute's worth of requests. The clients not heard from for longest are forgotten. */
export class RateLimiter {
  readonly #perMinuteOf: (client: string) => number;
  #recent = new Map<string, Bucket>();
  #older = new Map<string, Bucket>();

  /** A rate of 0 means no limit. */
  constructor(perMinuteOf: (client: string) => number) {
    this.#perMinuteOf = perMinuteOf;
  }

  /** Takes a token, or else gives the seconds until there is one. */
  take(client: string, nowMs: number): number {
    const perMinute = this.#perMinuteOf(client);
    if (perMinute === 0) return 0;
    const bucket = this.#recent.get(client) ?? this.#admit(client, { tokens: perMinute, at: nowMs });
    bucket.tokens = Math.min(perMinute, bucket.tokens + ((nowMs - bucket.at) * perMinute) / MINUTE_MS);
    bucket.at = nowMs;
    if (bucket.tokens < 1) return Math.ceil(((1 - bucket.tokens) * 60) / perMinute);
    bucket.tokens--;
    return 0;
  }

  /** Takes more for a request already let in, into debt if need be. */
  charge(client: string, tokens: number): void {
    const bucket = this.#recent.get(client);
    if (bucket) bucket.tokens -= tokens;
  }

  #admit(client: string, full: Bucket): Bucket {
    const bucket = this.#older.get(client) ?? full;
    if (this.#recent.size >= CLIENTS_PER_GENERATION) [this.#older, this.#recent] = [this.#recent, new Map()];
    this.#recent.set(client, bucket);
    return bucket;
  }
}
