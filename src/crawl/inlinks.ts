// Tells the index what other pages say of each page, wherever that has changed.
import { setImmediate } from "node:timers/promises";
import { digest, shortHash } from "../extract/hash.js";
import { unpackIds } from "../freshness/packed-ids.js";
import type { Workspace } from "./context.js";
import type { Node } from "./graph.js";
import { exclusionOf, type Reach, reach, storedEntrance } from "./reach.js";

/** Link text comes from the sources nearest a start URL, so that one edit never has thousands of pages reread. */
const SOURCES_PER_PAGE = 24;
const PAGES_AT_ONCE = 20_000;
const SOURCES_AT_ONCE = 200;

/** By the id of the page that is linked to. */
interface Tallies {
  counts: Int32Array;
  /** Changes when the links of any of its first sources do. */
  stamps: Int32Array;
}

type EachLink = (visit: (target: number, source: Node, place: number) => void) => void;

/** The links in the text of indexed pages to other indexed pages, those of the sources nearest a start URL first. */
function linksAmong({ graph }: Workspace, order: readonly Node[], indexed: readonly Node[]): EachLink {
  const pageOf = new Int32Array(graph.size);
  for (const { id } of indexed) pageOf[id] = id;
  for (const node of order) if (!node.indexed) pageOf[node.id] = pageOf[graph.destination(node)?.documentId ?? 0] ?? 0;
  return (visit) => {
    for (const source of indexed) {
      const { id, links, textLinks } = source;
      const ids = unpackIds(links);
      for (let place = 0; place < textLinks; place++) {
        const target = pageOf[ids[place] ?? 0];
        if (target && target !== id) visit(target, source, place);
      }
    }
  };
}

function tallyLinks(eachLink: EachLink, size: number): Tallies {
  const counts = new Int32Array(size);
  const stamps = new Int32Array(size);
  let last: Node | undefined;
  let stamp = 0;
  eachLink((target, source) => {
    if (source !== last) [last, stamp] = [source, shortHash(source.linksHash ?? "")];
    if (++(counts[target] as number) <= SOURCES_PER_PAGE)
      stamps[target] = Math.imul(stamps[target] as number, 31) + stamp;
  });
  return { counts, stamps };
}

/** For each of the pages, pairs of numbers: a source's id, and the place of the link among its links. */
function listSources(eachLink: EachLink, pages: readonly Node[], { counts }: Tallies): (page: Node) => Int32Array {
  const lengthOf = (id: number): number => 2 * Math.min(counts[id] as number, SOURCES_PER_PAGE);
  const ends = new Int32Array(counts.length);
  const left = new Uint8Array(counts.length);
  let end = 0;
  for (const { id } of pages) {
    left[id] = lengthOf(id);
    end += lengthOf(id);
    ends[id] = end;
  }
  const pairs = new Int32Array(end);
  if (end > 0) {
    eachLink((target, source, place) => {
      const room = left[target] as number;
      if (room === 0) return;
      const at = (ends[target] as number) - room;
      pairs[at] = source.id;
      pairs[at + 1] = place;
      left[target] = room - 2;
    });
  }
  return ({ id }) => pairs.subarray((ends[id] as number) - lengthOf(id), ends[id]);
}

/** Reads each source's link texts once, however many of the pages it links to. */
async function wordingsOf({ session }: Workspace, sourcesByPage: readonly Int32Array[]): Promise<string[][]> {
  const wanted = new Map<number, number[]>();
  sourcesByPage.forEach((sources, index) => {
    for (let at = 0; at < sources.length; at += 2) {
      const uses = wanted.get(sources[at] ?? 0) ?? [];
      if (uses.push(index, sources[at + 1] ?? 0) === 2) wanted.set(sources[at] ?? 0, uses);
    }
  });
  const wordings = sourcesByPage.map((): string[] => []);
  const ids = [...wanted.keys()];
  for (let from = 0; from < ids.length; from += SOURCES_AT_ONCE) {
    for (const [id, texts] of await session.linkTexts(ids.slice(from, from + SOURCES_AT_ONCE))) {
      const uses = wanted.get(id) ?? [];
      for (let at = 0; at < uses.length; at += 2) {
        const [lines, line] = [wordings[uses[at] ?? 0], texts[uses[at + 1] ?? 0]];
        if (line !== undefined && !lines?.includes(line)) lines?.push(line);
      }
    }
    await setImmediate();
  }
  return wordings.map((lines) => (lines.length > 0 ? [...new Set(lines.join("\t").split("\t"))].sort() : []));
}

export async function updateInlinks(space: Workspace, { order, depths }: Reach): Promise<void> {
  const { graph, ledger, pages, signal } = space;
  if (!ledger.memory.inlinksStale) return;
  const { linkWrites } = ledger;
  await ledger.flush();
  const indexed = order.filter((node) => node.indexed);
  const eachLink = linksAmong(space, order, indexed);
  const tallies = tallyLinks(eachLink, graph.size);
  // A record's hash is "what it was made from, what it came to", so that neither is worked out or written needlessly.
  const origin = ({ id }: Node): string => `${depths[id]}.${tallies.counts[id]}.${tallies.stamps[id]?.toString(36)} `;
  const stale = indexed.filter((node) => !node.inlinksHash?.startsWith(origin(node)));
  const sourcesOf = listSources(eachLink, stale, tallies);
  for (let from = 0; from < stale.length && !signal.aborted; from += PAGES_AT_ONCE) {
    const some = stale.slice(from, from + PAGES_AT_ONCE);
    const wordings = await wordingsOf(space, some.map(sourcesOf));
    for (const [index, node] of some.entries()) {
      if (!node.indexed) continue;
      const { id } = node;
      const inlinks = { id, depth: depths[id] ?? 0, count: tallies.counts[id] ?? 0, texts: wordings[index] ?? [] };
      const result = digest(`${inlinks.depth} ${inlinks.count} ${inlinks.texts.join("\n")}`).slice(0, 8);
      if (!node.inlinksHash?.endsWith(result)) ledger.inlinks(inlinks);
      pages.update(node, { inlinksHash: origin(node) + result });
      const backlog = ledger.backlog;
      if (backlog) await backlog;
    }
  }
  // A notification may have changed links meanwhile.
  if (!signal.aborted && ledger.linkWrites === linkWrites) ledger.memory.inlinksStale = false;
}

/** Tells a new index all that is stored of the pages' in-links. */
export async function restoreInlinks(space: Workspace): Promise<void> {
  for (const node of space.graph.filter(({ inlinksHash }) => inlinksHash))
    space.pages.update(node, { inlinksHash: null });
  space.ledger.memory.inlinksStale = true;
  const rules = {
    exclusion: (node: Node, depth: number) => exclusionOf(space, node, depth),
    keepsCopyLinks: () => true,
  };
  await updateInlinks(space, reach(space.graph, storedEntrance(space), rules));
}
