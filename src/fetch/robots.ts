import { parseRobots, type RobotsRules } from "./robots-rules.js";
import type { Fetcher } from "./types.js";

export { parseRobots, type RobotsRules };

export type RobotsResult = { kind: "rules"; rules: RobotsRules } | { kind: "unreadable"; message: string };

const MAX_REDIRECTS = 5;

/** RFC 9309 section 2.3.1. Wherever a redirect leads, the rules bind `origin`. */
export async function fetchRobots(fetcher: Fetcher, origin: string): Promise<RobotsResult> {
  let url = `${origin}/robots.txt`;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const result = await fetcher.fetch({ url, headers: { accept: "text/plain,*/*;q=0.8" } });
    if (result.kind === "failure") return { kind: "unreadable", message: result.message };
    if (result.body) return { kind: "rules", rules: parseRobots(result.body) };
    if (result.status >= 400) break;
    const { location } = result.headers;
    const target = location === undefined ? null : URL.parse(location, url);
    if (!target) return { kind: "unreadable", message: `HTTP ${result.status} without a usable Location` };
    url = target.href;
  }
  // A 4xx, or redirects without end: the site has no robots.txt.
  return { kind: "rules", rules: parseRobots(new Uint8Array()) };
}
