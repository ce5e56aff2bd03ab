import { wildcardMatcher } from "../site/pattern.js";

export interface RobotsRules {
  /** The rule that forbids this absolute URL, such as "Disallow: /private/", or null if it may be fetched. */
  disallows(url: string): string | null;
  crawlDelayMs: number;
  /** As written in the file. */
  sitemaps: string[];
}

/** RFC 9309 section 2.5 asks for at least 500 KiB. */
const MAX_PARSED_BYTES = 512 * 1024;

interface Rule {
  allow: boolean;
  /** The pattern's bytes as written, one character each. */
  written: string;
  /** Octets of the normalised pattern: the longest match wins. */
  length: number;
  matches: (path: string) => boolean;
}

/** The merged groups for one user agent. */
interface Group {
  rules: Rule[];
  crawlDelayMs: number;
}

/** Reads a robots.txt (RFC 9309) for the crawler named `token`. Any bytes are valid. */
export function parseRobots(bytes: Uint8Array, token = "freshdex"): RobotsRules {
  const groups = new Map<string, Group>();
  const sitemaps = new Set<string>();
  const current = new Set<Group>();
  const ownName = token.toLowerCase();
  let namingAgents = false;
  for (const [key, value] of records(bytes)) {
    if (key === "user-agent") {
      if (!namingAgents) current.clear();
      namingAgents = true;
      const name = /^(?:\*(?!\S)|[a-z_-]*)/.exec(value.toLowerCase())?.[0];
      if (name !== "*" && name !== ownName) continue;
      const group = groups.get(name) ?? { rules: [], crawlDelayMs: 0 };
      groups.set(name, group);
      current.add(group);
    } else if (key === "allow" || key === "disallow") {
      namingAgents = false;
      if (value !== "") for (const group of current) group.rules.push(compileRule(key === "allow", value));
    } else if (key === "crawl-delay") {
      // Ends the list of agents: a group of this one line must not inherit the next crawler's "Disallow: /".
      namingAgents = false;
      const delayMs = Number(value) * 1000;
      if (Number.isFinite(delayMs))
        for (const group of current) group.crawlDelayMs = Math.max(group.crawlDelayMs, delayMs);
    } else if (key === "sitemap" && value !== "") {
      sitemaps.add(asUtf8(value));
    }
  }
  const group = groups.get(ownName) ?? groups.get("*");
  return { disallows: matcherFor(group?.rules ?? []), crawlDelayMs: group?.crawlDelayMs ?? 0, sitemaps: [...sitemaps] };
}

/** Lower-case keys with their values. Patterns are compared as octets, so the text holds one character a byte. */
function* records(bytes: Uint8Array): Generator<[string, string]> {
  const text = Buffer.from(bytes.subarray(0, MAX_PARSED_BYTES)).toString("latin1");
  const lines = text.replace(/^\xef\xbb\xbf/, "").split(/[\r\n]/);
  // Half a rule would match more than the whole one.
  if (bytes.length > MAX_PARSED_BYTES) lines.pop();
  for (const line of lines) {
    // The value ends at its last visible byte; trim() would also eat 0xA0, the end of many UTF-8 characters.
    const record = /^[ \t]*([a-z-]+)[ \t]*:[ \t]*([^#]*[^# \t])?/i.exec(line);
    if (record) yield [(record[1] ?? "").toLowerCase(), record[2] ?? ""];
  }
}

function asUtf8(octets: string): string {
  return Buffer.from(octets, "latin1").toString();
}

function compileRule(allow: boolean, written: string): Rule {
  const anchored = written.endsWith("$");
  const parts = (anchored ? written.slice(0, -1) : written).split("*").map(normalise);
  const matches = wildcardMatcher(anchored ? parts : [...parts, ""]);
  return { allow, written, length: parts.join("*").length + Number(anchored), matches };
}

/** RFC 9309 section 2.2.2: escapes of unreserved characters are decoded, and what a URL cannot hold is escaped. */
function normalise(octets: string): string {
  return octets.replace(/%[\da-f]{2}|[^\w\-.~:/?@!&()+,;=%[\]]/gi, (found) => {
    if (found.length === 1) return `%${found.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
    const char = String.fromCharCode(Number.parseInt(found.slice(1), 16));
    return /[\w\-.~]/.test(char) ? char : found.toUpperCase();
  });
}

function matcherFor(rules: Rule[]): RobotsRules["disallows"] {
  if (rules.every((rule) => rule.allow)) return () => null;
  rules.sort((a, b) => b.length - a.length || Number(b.allow) - Number(a.allow));
  return (url) => {
    const path = normalise(/^[^/]*\/\/[^/]*([^#]*)/.exec(url)?.[1] || "/");
    if (path === "/robots.txt") return null;
    const rule = rules.find((candidate) => candidate.matches(path));
    return rule && !rule.allow ? `Disallow: ${asUtf8(rule.written)}` : null;
  };
}
