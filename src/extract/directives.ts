import type { RobotsDirectives } from "./types.js";

const OUR_TOKEN = "freshdex";

/** Rules written `name: value`. Any other name before a colon is a crawler's. */
const RULES_WITH_VALUES = new Set(["max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"]);

/** Reads X-Robots-Tag. Repeated headers are joined by line feeds; a crawler's name scopes the rest of its line. */
export function parseRobotsHeader(value: string | undefined): RobotsDirectives {
  const directives = { noindex: false, nofollow: false };
  for (const line of value?.split("\n") ?? []) addRules(directives, line);
  return directives;
}

/** Adds the restrictions of a `<meta>` element, if its lower-case name addresses this crawler. */
export function addRobotsMeta(directives: RobotsDirectives, name: string, content: string): void {
  if (addressesUs(name)) addRules(directives, content);
}

function addressesUs(name: string): boolean {
  return name === "robots" || name === OUR_TOKEN;
}

function addRules(directives: RobotsDirectives, list: string): void {
  let applies = true;
  for (const item of list.toLowerCase().split(/[,;]/)) {
    // A name starts with a letter and has no spaces, which tells it from the "25 Jun 2030 15:" of a date.
    const name = /^\s*([a-z*][\w.*/-]*)\s*:/.exec(item);
    let rules = item;
    if (name?.[1] && !RULES_WITH_VALUES.has(name[1])) {
      applies = name[1] === "*" || addressesUs(name[1]);
      rules = item.slice(name[0].length);
    }
    if (!applies) continue;
    const words = rules.trim().split(/\s+/);
    words.forEach((word, index) => {
      if (words[index - 1]?.endsWith(":")) return;
      if (word === "noindex" || word === "none") directives.noindex = true;
      if (word === "nofollow" || word === "none") directives.nofollow = true;
    });
  }
}
