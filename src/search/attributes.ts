// What a page is filtered by and counted under. A filter is a key among the page's terms; a count is of its tags.
import { unescape as unescapeUrl } from "node:querystring";
import type { Document } from "../extract/document.js";
import { unique } from "./clauses.js";
import { attributeKey, BOOSTED_KEY, EVERY_PAGE_KEY, LIFTED_KEY, urlKey } from "./keys.js";

type Head = Pick<Document, "url" | "language" | "date" | "fields" | "boost">;

/** No field can have this name, since names are trimmed. */
export const FOLDER = " folder";
/** How much of `YYYY-MM-DD` each of a date's keys has. Any range is then a few dozen keys. */
export const DATE_LEVELS = [1, 2, 3, 4, 7, 10];
const KEYED_FOLDERS = 8;
const TAG_SEPARATOR = "\t";

/** A page's values and a filter's must be spaced alike to match. */
export const tidy = (text: string): string => text.replace(/\s+/g, " ").trim();

export const barePath = (urlOrPath: string): string => urlOrPath.replace(/^\w+:\/\/[^/]*|[?#].*/g, "");

/** The path up to its last slash, unescaped. */
export function folderIn(urlOrPath: string): string {
  const path = barePath(urlOrPath);
  return unescapeUrl(path.slice(0, path.lastIndexOf("/") + 1)).replace(/[\t\n]/g, " ");
}

/** The deepest folder that holds all of these. */
export function commonFolder([first = "/", ...others]: string[]): string {
  let folder = first;
  while (!others.every((other) => other.startsWith(folder))) folder = folder.replace(/[^/]*\/?$/, "");
  return folderIn(folder) || "/";
}

/** The first folder below the site's own, or below the root for a page outside it. */
export function sectionOf(folder: string, siteFolder: string): string | undefined {
  return folder.slice(folder.startsWith(siteFolder) ? siteFolder.length : 1).split("/", 1)[0] || undefined;
}

/** A field of the page's own takes the place of a built-in one, but for `site` and `date`. */
function ownFields({ language, fields = {} }: Head): Map<string, string[]> {
  const found = new Map([["type", ["html"]]]);
  if (language) found.set("language", language.split(/[-_]/, 1));
  for (const [name, values] of Object.entries(fields)) {
    const kept = unique(values.map(tidy).filter(Boolean));
    if (kept.length > 0 && name !== "site" && name !== "date") found.set(tidy(name), kept);
  }
  return found;
}

export function fieldsOf(head: Head, siteFolder: string): Record<string, string[]> {
  const section = sectionOf(folderIn(head.url), siteFolder);
  return Object.fromEntries([...(section ? [["section", [section]]] : []), ...ownFields(head)]);
}

export const tagOf = (name: string, value: string): string => name + TAG_SEPARATOR + value;

export const splitTag = (tag: string) => tag.split(TAG_SEPARATOR) as [name: string, value: string];

/** A page has a folder, not a section: which folder is the site's own is known only when searching. */
export function attributesOf(head: Head): { tags: string[]; keys: string[] } {
  const { url, language, date, boost = 1 } = head;
  const fields = ownFields(head);
  const pairs = [...fields].flatMap(([name, values]) => values.map((value) => [name, value] as const));
  const tags = pairs.map(([name, value]) => tagOf(name, value));
  const keys = [EVERY_PAGE_KEY, urlKey(url), ...pairs.map((pair) => attributeKey(...pair))];
  if (/[-_]/.test(language)) keys.push(attributeKey("language", language));
  if (boost !== 1) keys.push(BOOSTED_KEY);
  if (boost > 1) keys.push(LIFTED_KEY);
  if (date) {
    tags.push(tagOf("date", date.slice(0, 4)));
    keys.push(...DATE_LEVELS.map((chars) => attributeKey("date", date.slice(0, chars))));
  }
  if (!fields.has("section")) {
    const folder = folderIn(url);
    tags.push(tagOf(FOLDER, folder));
    let path = "/";
    for (const name of folder.split("/").slice(1, -1).slice(0, KEYED_FOLDERS)) {
      path += `${name}/`;
      keys.push(attributeKey(FOLDER, path));
    }
  }
  return { tags, keys };
}
