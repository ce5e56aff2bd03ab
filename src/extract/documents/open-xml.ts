// Word and PowerPoint, which write paragraphs alike: text stands in <t>, in runs <r>, in a <p>.

import { type Attributes, localName, type XmlHandler } from "../xml.js";
import type { Archive } from "./archive.js";
import type { Draft } from "./draft.js";
import { Paragraphs, skipping } from "./paragraphs.js";
import { partsOf, prefixed, relationshipsOf } from "./relationships.js";

/** Second copies for older programs, tracked changes that are gone, and pronunciation guides. */
const UNSEEN = new Set(["Fallback", "del", "moveFrom", "pPrChange", "rPrChange", "rt"]);
const CHARACTERS = new Map(Object.entries({ tab: " ", ptab: " ", br: " ", cr: " ", noBreakHyphen: "-" }));

function isUnseen(name: string, { type, show }: Attributes): boolean {
  const local = localName(name);
  return UNSEEN.has(local) || (local === "fld" && type === "slidenum") || (local === "sld" && show === "0");
}

/** Word counts from 0, and 9 is body text. */
function outlineLevel(attributes: Attributes): number {
  return (Number(prefixed(attributes, "val")) + 1) % 10;
}

/** `levels` gives the heading level of each paragraph style. */
export function paragraphReader(draft: Draft, levels = new Map<string, number>()): XmlHandler {
  const paragraphs = new Paragraphs(draft);
  let shapeLevel = 0;
  let inText = false;
  let hiddenRun = false;
  return skipping(isUnseen, {
    open(name, attributes) {
      const local = localName(name);
      if (local === "t") inText = true;
      else if (local === "r") hiddenRun = false;
      else if (local === "p") paragraphs.open(shapeLevel);
      else if (local === "vanish") hiddenRun = !/^(?:0|false|off)$/.test(prefixed(attributes, "val") ?? "");
      else if (local === "pStyle") paragraphs.setLevel(levels.get(prefixed(attributes, "val") ?? "") ?? 0);
      else if (local === "outlineLvl") paragraphs.setLevel(outlineLevel(attributes));
      else if (local === "ph") shapeLevel = attributes.type === "ctrTitle" ? 1 : attributes.type === "title" ? 2 : 0;
      else if (local === "rPr") draft.language ||= attributes.lang ?? "";
      else if (CHARACTERS.has(local)) paragraphs.append(CHARACTERS.get(local) ?? "");
    },
    text: (text) => inText && !hiddenRun && paragraphs.append(text),
    close(name) {
      const local = localName(name);
      if (local === "t") inText = false;
      else if (local === "p") paragraphs.close();
      else if (local === "sp") shapeLevel = 0;
    },
  });
}

/** A style's id is translated, but the name of a built-in one is always English. */
function styleReader(levels: Map<string, number>, draft: Draft): XmlHandler {
  let style = "";
  return {
    open(name, attributes) {
      const local = localName(name);
      const value = prefixed(attributes, "val") ?? "";
      if (local === "style") style = prefixed(attributes, "styleId") ?? "";
      else if (local === "lang" && style === "") draft.language ||= value;
      else if (local === "outlineLvl" && style !== "") levels.set(style, outlineLevel(attributes));
      else if (local === "basedOn" && !levels.has(style)) levels.set(style, levels.get(value) ?? 0);
      else if (local === "name" && /^(?:title|heading \d)$/i.test(value)) levels.set(style, Number(value.at(-1)) || 1);
    },
  };
}

export async function readWordDocument(archive: Archive, main: string, draft: Draft): Promise<void> {
  const relationships = await relationshipsOf(archive, main, draft);
  const levels = new Map<string, number>();
  for (const part of partsOf(relationships, "styles")) await archive.read(part, styleReader(levels, draft));
  await archive.read(main, paragraphReader(draft, levels));
  for (const part of partsOf(relationships, "diagramData", "footnotes", "endnotes", "header", "footer")) {
    await relationshipsOf(archive, part, draft);
    await archive.read(part, paragraphReader(draft));
  }
}

export async function readPresentation(archive: Archive, main: string, draft: Draft): Promise<void> {
  const relationships = await relationshipsOf(archive, main, draft);
  const slides: string[] = [];
  await archive.read(main, {
    open(name, attributes) {
      const slide = localName(name) === "sldId" && relationships.get(prefixed(attributes, "id") ?? "");
      if (slide) slides.push(slide.part);
    },
  });
  for (const slide of slides) {
    const attached = partsOf(await relationshipsOf(archive, slide, draft), "diagramData", "notesSlide");
    for (const part of [slide, ...attached]) await archive.read(part, paragraphReader(draft));
  }
}
