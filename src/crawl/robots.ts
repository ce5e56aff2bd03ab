import { fetchRobots } from "../fetch/robots.js";
import type { Fetcher } from "../fetch/types.js";
import { originOf } from "../site/url.js";

export type RobotsRuling = { kind: "disallowed" | "failure"; reason: string } | null;

type Fetched = Awaited<ReturnType<typeof fetchRobots>>;

/** Each origin's robots.txt, fetched once a run. */
export class RobotsByOrigin {
  readonly #fetcher: Fetcher;
  readonly #fetched = new Map<string, Fetched>();

  readonly #obeys: boolean;

  /** When it is not obeyed, robots.txt is still read for its sitemaps. */
  constructor(fetcher: Fetcher, obeys: boolean) {
    this.#obeys = obeys;
    this.#fetcher = fetcher;
  }

  async load(origin: string): Promise<void> {
    if (this.#fetched.has(origin)) return;
    const fetched = await fetchRobots(this.#fetcher, origin);
    this.#fetched.set(origin, fetched);
    if (fetched.kind === "rules" && this.#obeys) this.#fetcher.setCrawlDelay(origin, fetched.rules.crawlDelayMs);
  }

  sitemapsOf(origin: string): string[] {
    const fetched = this.#fetched.get(origin);
    return fetched?.kind === "rules" ? fetched.rules.sitemaps : [];
  }

  /** Why the URL may not be requested, or null if it may. */
  ruling(url: string): RobotsRuling {
    if (!this.#obeys) return null;
    const origin = originOf(url);
    const fetched = this.#fetched.get(origin);
    if (fetched?.kind !== "rules") {
      // RFC 9309 §2.3.1.4: nothing may be requested. It does not follow that anything is gone.
      return { kind: "failure", reason: `${origin}/robots.txt cannot be read: ${fetched?.message ?? "not fetched"}` };
    }
    const rule = fetched.rules.disallows(url);
    return rule ? { kind: "disallowed", reason: `robots.txt forbids it (${rule})` } : null;
  }
}
