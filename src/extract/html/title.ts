import type { Block } from "../types.js";
import type { Described } from "./metadata.js";

const SEPARATOR = "(?: (?:[-–—·•»«›‹>/~]|::|--) | ?[|｜] ?)";
const ENDS_WITH_SEPARATOR = new RegExp(`${SEPARATOR}$`);
const STARTS_WITH_SEPARATOR = new RegExp(`^(?:${SEPARATOR}|: )`);
const DOKUWIKI_TITLE = /^(.+) \[[^[\]]+\]$/;
/** DokuWiki's ids are in lower case and have no spaces. */
const DOKUWIKI_ID = /^[^\s\p{Lu}]+$/u;

export function titleParts(title: string): string[] {
  return title.split(new RegExp(SEPARATOR));
}

/** The page's own title. A front page's is the site's name and then a slogan, so there a leading name stays. */
export function ownTitle(
  { page, content, siteNames, feedNames }: Described,
  blocks: Block[],
  isFront: boolean,
): string {
  const heading = blocks.find((block) => block.level)?.text;
  const { title } = content;
  if (!title) return heading ?? "";
  const named = page.generator === "DokuWiki" ? DOKUWIKI_TITLE.exec(title)?.[1] : undefined;
  if (named) return DOKUWIKI_ID.test(named) ? (heading ?? named) : named;

  // A feed may be named after this very page.
  const names = [...siteNames, ...feedNames.filter((name) => name !== heading)];
  const isName = (part: string, name: string) => part.toLowerCase() === name.toLowerCase();
  for (const name of names) {
    const rest = title.slice(0, -name.length);
    const own = rest.replace(ENDS_WITH_SEPARATOR, "");
    if (own && own !== rest && isName(title.slice(-name.length), name)) return own;
  }
  for (const name of isFront ? [] : names) {
    const rest = title.slice(name.length);
    const own = rest.replace(STARTS_WITH_SEPARATOR, "");
    if (own && own !== rest && isName(title.slice(0, name.length), name)) return own;
  }
  return title;
}
