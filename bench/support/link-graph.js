// The benchmark's own view of a site's links, so that what it expects does not come from the crawler it checks.
import { readFileSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { filesUnder } from "./measure.js";

/** Maps each HTML file under `root` to the HTML files that it links to. */
export function linkGraph(root) {
  const files = new Set(filesUnder(root).filter((file) => file.endsWith(".html")));
  return new Map(
    [...files].map((file) => {
      const base = pathToFileURL(file);
      const hrefs = new Set(
        [...readFileSync(file, "utf8").matchAll(/<a\s[^>]*?href="([\w./-]+)["#]/g)].map((match) => match[1]),
      );
      const targets = [...hrefs]
        .filter((href) => !href.startsWith("/"))
        .map((href) => fileURLToPath(new URL(href, base)));
      return [file, targets.filter((target) => files.has(target))];
    }),
  );
}

export function reachable(graph, start, deleted = []) {
  const seen = new Set([start]);
  for (const file of seen) {
    for (const target of graph.get(file)) if (!deleted.includes(target)) seen.add(target);
  }
  return seen;
}
