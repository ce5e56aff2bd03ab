import { normalizeEscapes } from "./url.js";

/** A pattern as typed, spelled as stored URLs are. A whole URL stands for its path and query. */
export function normalizePattern(typed: string): string | null {
  const text = typed.trim();
  const leadingStar = text.startsWith("*");
  if (!leadingStar && !/^(?:\/|https?:\/\/)/i.test(text)) return null;
  const url = URL.parse(/^https?:/i.test(text) ? text : `http://host${leadingStar ? "/" : ""}${text}`);
  const query = url?.search || (text.endsWith("?") ? "?" : "");
  return url && normalizeEscapes(url.pathname + query).slice(leadingStar ? 1 : 0);
}

/**
 * Matches a whole path against literal parts that have a `*` between them.
 * Taking each part at its first place never loses a match, so there is no backtracking.
 */
export function wildcardMatcher([first = "", ...middle]: readonly string[]): (path: string) => boolean {
  const last = middle.pop();
  if (last === undefined) return (path) => path === first;
  return (path) => {
    if (!path.startsWith(first)) return false;
    let at = first.length;
    for (const part of middle) {
      const found = path.indexOf(part, at);
      if (found < 0) return false;
      at = found + part.length;
    }
    return path.length - last.length >= at && path.endsWith(last);
  };
}

/** Gives the first of the patterns that a path matches. */
export function patternFinder(patterns: readonly string[]): (path: string) => string | undefined {
  const compiled = patterns.map((pattern) => ({ pattern, matches: wildcardMatcher(pattern.split("*")) }));
  return (path) => compiled.find(({ matches }) => matches(path))?.pattern;
}
