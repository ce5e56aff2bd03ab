import { originOf, pathOf, withoutQuery } from "./url.js";

/** Folders beyond this many forks from the root no longer tell handlers apart. */
const FORKS = 3;
/** With more subfolders than this, their names are data, as in /users/NAME/. */
const NAMED_SUBFOLDERS = 30;
const SCRIPT = /\.(?:php\d?|as[hmp]x?|jspx?|cfm|cgi|pl|do|action)$/i;

type Tree = Map<string, Tree>;

function withoutNumbers(segment: string): string {
  return /^\d|^\D*\d[^a-z]*[a-z]\D*\d/i.test(segment) ? "*" : segment.replace(/\d.*/, "*");
}

function segmentsOf(url: string): string[] {
  return [originOf(url), ...withoutQuery(pathOf(url)).split("/").slice(1)];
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
  const root: Tree = new Map();
  const groupOfFolder = new Map<string, string>();
  const folders = new Set<string>();
  for (const url of urls) folders.add(url.slice(0, withoutQuery(url).lastIndexOf("/") + 1));
  for (const folder of folders) {
    let tree = root;
    for (const segment of segmentsOf(folder).slice(0, -1)) {
      const child: Tree = tree.get(segment) ?? new Map();
      tree.set(segment, child);
      tree = child;
    }
  }

  const nameOf = (folder: string): string => {
    const names: string[] = [];
    let tree: Tree | undefined = root;
    let forks = 0;
    for (const segment of segmentsOf(folder).slice(0, -1)) {
      const siblings = tree?.size ?? 1;
      const isFork = tree !== root && (forks > 0 || siblings > 1);
      if (isFork && ++forks > FORKS) break;
      names.push(isFork && (siblings > NAMED_SUBFOLDERS || /^\d+$/.test(segment)) ? "*" : segment);
      tree = tree?.get(segment);
    }
    return `${names.join("/")}/`;
  };

  return (url) => {
    const path = withoutQuery(url);
    // "/profiles" is the listing of "/profiles/".
    const folder = folders.has(`${path}/`) ? `${path}/` : path.slice(0, path.lastIndexOf("/") + 1);
    const group = groupOfFolder.get(folder) ?? nameOf(folder);
    groupOfFolder.set(folder, group);
    return group + leafOf(url, path.slice(folder.length));
  };
}
