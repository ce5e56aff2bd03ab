// How the parts of an Office file refer to one another: ECMA-376 part 2, section 9.3.

import { posix } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import type { Attributes } from "../xml.js";
import type { Archive } from "./archive.js";
import type { Draft } from "./draft.js";

/** By id. A kind is the last segment of the type, which the strict and transitional formats share. */
export type Relationships = Map<string, { kind: string; part: string }>;

/** The parts that a part refers to, or that the package does if `part` is empty. Hyperlinks go to the draft. */
export async function relationshipsOf(archive: Archive, part: string, draft: Draft): Promise<Relationships> {
  const folder = posix.dirname(part);
  const list = posix.join(folder, "_rels", `${posix.basename(part)}.rels`);
  const relationships: Relationships = new Map();
  if (!archive.has(list)) return relationships;
  await archive.read(list, {
    open(_name, { Id, Type, Target, TargetMode }) {
      if (!Id || !Type || !Target) return;
      const kind = posix.basename(Type);
      if (kind === "hyperlink") draft.link(Target);
      else if (TargetMode !== "External") {
        const path = posix.resolve("/", folder, Target).slice(1);
        relationships.set(Id, { kind, part: archive.has(path) ? path : unescapeUrl(path) });
      }
    },
  });
  return relationships;
}

export function partsOf(relationships: Relationships, ...kinds: string[]): string[] {
  const all = [...relationships.values()];
  return kinds.flatMap((wanted) =>
    all
      .filter(({ kind }) => kind === wanted)
      .map(({ part }) => part)
      .sort(),
  );
}

/** An attribute in a namespace, whatever prefix the file gives that. */
export function prefixed(attributes: Attributes, name: string): string | undefined {
  for (const key in attributes) if (key.endsWith(`:${name}`)) return attributes[key];
  return undefined;
}
