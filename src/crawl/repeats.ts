// Learns what the site repeats on its pages, and marks the pages for which that has changed.
import { setImmediate } from "node:timers/promises";
import { shortHash } from "../extract/hash.js";
import { learnTemplate, planTrim, type TemplateEntries, trimHash } from "../extract/template.js";
import type { Slot } from "../store/bodies.js";
import type { Workspace } from "./context.js";
import type { Node } from "./graph.js";

const SAMPLE_PAGES = 200;
/** A signature that no settings have, so that the page is extracted again. */
const OUTDATED = "outdated";

function slotOf(node: Node): Slot {
  return node.staged && !node.hold ? "staged" : "copy";
}

/** The pages with the lowest hashes of their URLs: the same ones, however the site was crawled. */
async function learn({ graph, session, ledger, settings }: Workspace): Promise<TemplateEntries> {
  if (settings.extract.keepRepeated) return [];
  await ledger.flush();
  const typical = graph.filter((node) => node.copy && node.form === "typical" && node.hold !== "gone");
  const hashes = Uint32Array.from(typical, ({ url }) => shortHash(url));
  const highest = hashes.toSorted()[SAMPLE_PAGES - 1] ?? Infinity;
  const sample = typical
    .filter((_, index) => (hashes[index] as number) <= highest)
    .sort((a, b) => shortHash(a.url) - shortHash(b.url) || (a.url < b.url ? -1 : 1));
  return learnTemplate(await Promise.all(sample.map((node) => session.blocks(node.id, slotOf(node)))));
}

/** A guess during a first crawl, so that most pages need no second extraction. Only marks that most have. */
export async function guessTemplate(space: Workspace): Promise<void> {
  space.ledger.memory.template = (await learn(space)).filter(([, spread]) => spread >= 2);
  space.ledger.memory.trimStale = true;
}

export async function settleTemplate(space: Workspace): Promise<void> {
  const { graph, session, ledger, pages } = space;
  const { memory } = ledger;
  if (!memory.templateStale) return;
  const template = await learn(space);
  if (memory.trimStale || JSON.stringify(template) !== JSON.stringify(memory.template ?? [])) {
    Object.assign(memory, { template, trimStale: true });
    const marks = new Map(template);
    for (const node of graph.filter(
      ({ copy, staged, verdict, trimmed }) => copy && !staged && verdict === "page" && trimmed !== null,
    )) {
      const plan = planTrim(await session.blocks(node.id, "copy"), marks);
      if (trimHash(plan) !== node.trimmed) pages.update(node, { signature: OUTDATED });
      if (node.id % 500 === 0) await setImmediate();
    }
  }
  Object.assign(memory, { templateStale: false, trimStale: false });
}
