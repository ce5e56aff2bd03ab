// Which URLs belong to the site, going by the stored links alone.
import { isOfficeSupportFile } from "../extract/formats.js";
import { unpackIds } from "../freshness/packed-ids.js";
import { isCmsAction } from "../site/cms.js";
import { notWorthFetching } from "../site/scope.js";
import type { Workspace } from "./context.js";
import { type Graph, type Node, ROOT_DEPTH, rootDepthOf } from "./graph.js";

export interface Reach {
  /** The admitted URLs, breadth first. */
  order: Node[];
  /** By id: links from a start URL, or -1 if nothing admitted links to it. */
  depths: Int32Array;
  parents: Int32Array;
  /** Linked, but not admitted, and why. */
  excluded: Map<Node, string>;
}

export interface ReachRules {
  exclusion: (node: Node, depth: number) => string | null;
  /** Whether the links of the copy count as well as those that the site gives now. */
  keepsCopyLinks: (node: Node) => boolean;
  /** Which URLs need no link: by default, those that are listed. */
  isRoot?: (node: Node) => boolean;
}

/** A source's documents live where they like: only `exclude` applies to them. */
export function outOfScope({ scope }: Workspace, { url, supplier }: Node): string | null {
  return supplier === "source" ? scope.excludesByPattern(url) : scope.excludes(url);
}

/** Why a URL is not worth a request, going by its spelling alone. */
function skipped({ plugins }: Workspace, url: string): string | null {
  if (isOfficeSupportFile(url)) return "it is a support file of a page saved from Office";
  return isCmsAction(url) ?? (plugins.has("parsers") ? null : notWorthFetching(url));
}

/** Why the owner's settings leave a URL out at this depth, or null. */
export function exclusionOf(space: Workspace, node: Node, depth: number): string | null {
  if (node.listed && !node.supplier) return null;
  const limit = space.settings.depth ?? Infinity;
  return (
    outOfScope(space, node) ??
    (rootDepthOf(node) === 0 ? null : skipped(space, node.url)) ??
    (depth > limit ? `it is more than ${limit} links from a start URL, the depth that is set` : null)
  );
}

/** The start URLs and the URLs that they redirect through, as stored. */
export function storedEntrance({ graph, settings }: Workspace): Set<Node> {
  const nodes = new Set(settings.startUrls.flatMap((url) => graph.find(url) ?? []));
  for (const node of nodes) {
    const target = node.verdict === "redirect" && graph.get(unpackIds(node.links)[0] ?? 0);
    if (target) nodes.add(target);
  }
  return nodes;
}

export function reach(graph: Graph, roots: Iterable<Node>, rules: ReachRules): Reach {
  const order: Node[] = [];
  const depths = new Int32Array(graph.size).fill(-1);
  const parents = new Int32Array(graph.size);
  const excluded = new Map<Node, string>();

  const arrive = (first: number, parent: number, depth: number): void => {
    // A redirect is no step deeper, so its target arrives at once.
    for (let id = first, from = parent; depths[id] === -1; ) {
      const node = graph.get(id);
      if (!node) return;
      depths[id] = depth;
      parents[id] = from;
      const exclusion = rules.exclusion(node, depth);
      if (exclusion) excluded.set(node, exclusion);
      else order.push(node);
      if (exclusion || node.verdict !== "redirect") return;
      [from, id] = [id, unpackIds(node.links)[0] ?? 0];
    }
  };

  for (const root of roots) {
    depths[root.id] = 0;
    order.push(root);
  }
  const listed = graph.filter(rules.isRoot ?? ((node) => node.listed));
  for (const node of listed) if (rootDepthOf(node) === 0) arrive(node.id, 0, 0);
  const deeper = listed.filter((node) => rootDepthOf(node) > 0);
  for (let next = 0; next < order.length || deeper.length > 0; next++) {
    // Deeper roots take their turn between the start URLs and what those link to, which keeps the order breadth first.
    if (depths[order[next]?.id ?? 0] !== 0) for (const { id } of deeper.splice(0)) arrive(id, 0, ROOT_DEPTH);
    const node = order[next];
    if (!node || node.verdict === "sitemap-index") continue;
    const depth = depths[node.id] ?? 0;
    for (const id of unpackIds(node.links)) {
      if (depths[id] === -1) arrive(id, node.id, node.verdict === "redirect" ? depth : depth + 1);
    }
    if (node.copyLinks && rules.keepsCopyLinks(node)) {
      for (const id of unpackIds(node.copyLinks)) arrive(id, node.id, depth + 1);
    }
  }
  return { order, depths, parents, excluded };
}
