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

interface Tally {
  node: Node;
  count: number;
  /** Pairs: a source's id, and the place of the link among its links. */
  sources: number[];
  /** Changes when the links of any of those sources do. */
  stamp: number;
}

function tallyLinks({ graph }: Workspace, order: readonly Node[]): Tally[] {
  const tallies: Tally[] = [];
  const byId = new Array<Tally | undefined>(graph.size).fill(undefined);
  for (const node of order) {
    if (!node.indexed) continue;
    const tally = { node, count: 0, sources: [], stamp: 0 };
    tallies.push(tally);
    byId[node.id] = tally;
  }
  for (const node of order) if (!node.indexed) byId[node.id] = byId[graph.destination(node)?.documentId ?? 0];

  for (const { node: source } of tallies) {
    const stamp = shortHash(source.linksHash ?? "");
    const ids = unpackIds(source.links);
    for (let place = 0; place < source.textLinks; place++) {
      const tally = byId[ids[place] ?? 0];
      if (!tally || tally.node === source || ++tally.count > SOURCES_PER_PAGE) continue;
      tally.sources.push(source.id, place);
      tally.stamp = (Math.imul(tally.stamp, 31) + stamp) | 0;
    }
  }
  return tallies;
}

/** Reads each source's link texts once, however many of the pages it links to. */
async function wordingsOf({ session }: Workspace, tallies: readonly Tally[]): Promise<string[][]> {
  const wanted = new Map<number, number[]>();
  tallies.forEach(({ sources }, index) => {
    for (let at = 0; at < sources.length; at += 2) {
      const uses = wanted.get(sources[at] ?? 0) ?? [];
      if (uses.push(index, sources[at + 1] ?? 0) === 2) wanted.set(sources[at] ?? 0, uses);
    }
  });
  const wordings = tallies.map((): string[] => []);
  const ids = [...wanted.keys()];
  for (let from = 0; from < ids.length; from += SOURCES_AT_ONCE) {
    for (const [id, texts] of await session.linkTexts(ids.slice(from, from + SOURCES_AT_ONCE))) {
      const uses = wanted.get(id) ?? [];
      for (let at = 0; at < uses.length; at += 2) {
        wordings[uses[at] ?? 0]?.push(...(texts[uses[at + 1] ?? 0]?.split("\t") ?? []));
      }
    }
    await setImmediate();
  }
  return wordings.map((texts) => [...new Set(texts)].sort());
}

export async function updateInlinks(space: Workspace, { order, depths }: Reach): Promise<void> {
  const { ledger, pages, signal } = space;
  if (!ledger.memory.inlinksStale) return;
  const { linkWrites } = ledger;
  await ledger.flush();
  // A record's hash is "what it was made from, what it came to", so that neither is worked out or written needlessly.
  const origin = ({ node, count, stamp }: Tally): string => `${depths[node.id]}.${count}.${stamp.toString(36)} `;
  const stale = tallyLinks(space, order).filter((tally) => !tally.node.inlinksHash?.startsWith(origin(tally)));
  for (let from = 0; from < stale.length && !signal.aborted; from += PAGES_AT_ONCE) {
    const tallies = stale.slice(from, from + PAGES_AT_ONCE);
    const wordings = await wordingsOf(space, tallies);
    for (const [index, tally] of tallies.entries()) {
      const { node, count } = tally;
      if (!node.indexed) continue;
      const inlinks = { id: node.id, depth: depths[node.id] ?? 0, count, texts: wordings[index] ?? [] };
      const result = digest(`${inlinks.depth} ${count} ${inlinks.texts.join("\n")}`).slice(0, 8);
      if (!node.inlinksHash?.endsWith(result)) ledger.inlinks(inlinks);
      pages.update(node, { inlinksHash: origin(tally) + result });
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
