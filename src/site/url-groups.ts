import { TextTable } from "../text-table.js";
import { originOf, pathOf, withoutQuery } from "./url.js";

/** Folders beyond this many forks from the root no longer tell handlers apart. */
const FORKS = 3;
/** With more subfolders than this, their names are data, as in /users/NAME/. */
const NAMED_SUBFOLDERS = 30;
const CACHED_FOLDERS = 10_000;
const SCRIPT = /\.(?:php\d?|as[hmp]x?|jspx?|cfm|cgi|pl|do|action)$/i;

function withoutNumbers(segment: string): string {
  return /^\d|^\D*\d[^a-z]*[a-z]\D*\d/i.test(segment) ? "*" : segment.replace(/\d.*/, "*");
}

function parentFolder(url: string): string {
  return url.slice(0, withoutQuery(url).lastIndexOf("/") + 1);
}

function leafOf(url: string, name: string): string {
  const query = url.indexOf("?");
  if (query >= 0) {
    const keys = [...new Set(new URLSearchParams(url.slice(query)).keys())].map(withoutNumbers).sort();
    return `${withoutNumbers(name)}?${keys.map((key) => `${key}=*`).join("&")}`;
  }
  if (SCRIPT.test(name)) return withoutNumbers(name);
  // A numbered series such as "item-17" has one handler, which the pages beside it need not share.
  const series = /^([a-z]+[-_])\d+$/i.exec(name)?.[1] ?? "";
  return `${series}*${/\.(?!html?$)[a-z]{2,4}$/i.exec(name)?.[0] ?? ""}`;
}

/**
 * Sorts a site's URLs into groups that one handler is likely to serve. A group's name reads as a pattern:
 * `https://example.com/profiles/*`, `https://example.com/view.php?id=*`.
 */
export function groupUrls(urls: Iterable<string>): (url: string) => string {
  // A site may have a folder for each page.
  const folders = new TextTable();
  /** For each folder and each one above it: one more than the number of its subfolders. */
  const tree = new TextTable();
  for (const url of urls) {
    let folder = parentFolder(url);
    if (folders.count(folder) > 1 || tree.get(folder) > 0) continue;
    tree.set(folder, 1);
    for (let isNew = true; isNew && pathOf(folder) !== "/"; ) {
      folder = parentFolder(folder.slice(0, -1));
      const known = tree.get(folder);
      tree.set(folder, (known || 1) + 1);
      isNew = known === 0;
    }
  }

  const nameOf = (folder: string): string => {
    let above = `${originOf(folder)}/`;
    let name = above;
    let forks = 0;
    for (const segment of pathOf(folder).split("/").slice(1, -1)) {
      const siblings = (tree.get(above) || 2) - 1;
      const isFork = forks > 0 || siblings > 1;
      if (isFork && ++forks > FORKS) break;
      name += isFork && (siblings > NAMED_SUBFOLDERS || /^\d+$/.test(segment)) ? "*/" : `${segment}/`;
      above += `${segment}/`;
    }
    return name;
  };

  const groupOfFolder = new Map<string, string>();
  return (url) => {
    const path = withoutQuery(url);
    // "/profiles" is the listing of "/profiles/".
    const folder = folders.get(`${path}/`) > 0 ? `${path}/` : parentFolder(path);
    const group = groupOfFolder.get(folder) ?? nameOf(folder);
    if (groupOfFolder.size < CACHED_FOLDERS) groupOfFolder.set(folder, group);
    return group + leafOf(url, path.slice(folder.length));
  };
}
