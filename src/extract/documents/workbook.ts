// Excel. Each sheet is a section, and each row a block.

import { localName, type XmlHandler } from "../xml.js";
import type { Archive } from "./archive.js";
import type { Draft } from "./draft.js";
import { paragraphReader } from "./open-xml.js";
import { Paragraphs, skipping } from "./paragraphs.js";
import { partsOf, prefixed, relationshipsOf } from "./relationships.js";

type NumberKind = "number" | "percent" | "date" | "time";

interface Workbook {
  strings: string[];
  /** By a cell's style index. */
  numberKinds: NumberKind[];
  /** Day 0 of the workbook's calendar. */
  epochMs: number;
}

const DAY_MS = 86_400_000;
const HEADER_OR_FOOTER = /^(?:odd|even|first)(?:Header|Footer)$/;
/** Fonts, colours, sizes, positions and page numbers: ECMA-376 part 1, section 18.3.1.38. */
const HEADER_CODE = /&(?:"[^"]*"|K[\dA-F+-]{6}|\d+|[A-Z])/g;

const isPronunciation = (name: string) => localName(name) === "rPh";

/** Formats below 164 are built in: ECMA-376 part 1, section 18.8.30. */
function numberKind(id: number, code: string | undefined): NumberKind {
  if (code === undefined) {
    if (id === 9 || id === 10) return "percent";
    return id >= 18 && id <= 21 ? "time" : id >= 14 && id <= 22 ? "date" : "number";
  }
  // The character after `\`, `_` or `*` is shown or padded with: accounting formats end in the likes of `_C_H_F`.
  const symbols = code.slice(0, 255).replace(/"[^"]*"|\[[^\]]*\]|[\\_*]./g, "");
  return /[dy]/i.test(symbols) ? "date" : /h/i.test(symbols) ? "time" : symbols.includes("%") ? "percent" : "number";
}

function showNumber(written: string, kind: NumberKind | undefined, epochMs: number): string {
  const value = written === "" ? Number.NaN : Number(written);
  if (Number.isNaN(value)) return written;
  if (kind === "date" || kind === "time") {
    const moment = new Date(epochMs + Math.round(value * 86_400) * 1000).toJSON() ?? "";
    return kind === "date" ? moment.slice(0, 10) : moment.slice(11, 16);
  }
  // Excel shows 15 digits, and stores 0.1 + 0.2 with 17.
  const rounded = (number: number) => (Number.isInteger(number) ? number : Number(number.toPrecision(15)));
  return kind === "percent" ? `${rounded(value * 100)}%` : String(rounded(value));
}

/** Characters that XML cannot hold are written like `_x000D_`. */
function unescapeCell(text: string): string {
  return text.replace(/_x([\dA-F]{4})_/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}

function stringReader({ strings }: Workbook): XmlHandler {
  let value = "";
  let inText = false;
  return skipping(isPronunciation, {
    open: (name) => (inText = localName(name) === "t"),
    text(text) {
      if (inText) value += text;
    },
    close(name) {
      inText = false;
      if (localName(name) !== "si") return;
      strings.push(unescapeCell(value));
      value = "";
    },
  });
}

function styleReader({ numberKinds }: Workbook): XmlHandler {
  const codes = new Map<string | undefined, string | undefined>();
  let list = "";
  return {
    open(name, { numFmtId, formatCode }, depth) {
      if (depth === 2) list = localName(name);
      else if (depth === 3 && list === "numFmts") codes.set(numFmtId, formatCode);
      else if (depth === 3 && list === "cellXfs") numberKinds.push(numberKind(Number(numFmtId), codes.get(numFmtId)));
    },
  };
}

function sheetReader({ strings, numberKinds, epochMs }: Workbook, draft: Draft): XmlHandler {
  const rows = new Paragraphs(draft);
  let type = "n";
  let style = 0;
  let value = "";
  let inValue = false;
  const cellText = () => {
    if (type === "n") return showNumber(value, numberKinds[style], epochMs);
    if (type === "s") return (value && strings[Number(value)]) ?? "";
    return type === "b" || type === "e" ? "" : unescapeCell(value);
  };
  return skipping(isPronunciation, {
    open(name, attributes) {
      const local = localName(name);
      inValue = local === "v" || local === "t" || HEADER_OR_FOOTER.test(local);
      if (local === "row") rows.open();
      else if (local === "c") {
        type = attributes.t ?? "n";
        style = Number(attributes.s ?? 0);
      }
    },
    text(text) {
      if (inValue) value += text;
    },
    close(name) {
      const local = localName(name);
      inValue = false;
      if (local === "row") rows.close();
      else if (local === "c") rows.append(`${cellText()} `);
      else if (HEADER_OR_FOOTER.test(local)) {
        draft.add(
          value
            .split("&&")
            .map((piece) => piece.replace(HEADER_CODE, " "))
            .join("&"),
        );
      } else return;
      value = "";
    },
  });
}

export async function readWorkbook(archive: Archive, main: string, draft: Draft): Promise<void> {
  const relationships = await relationshipsOf(archive, main, draft);
  const workbook: Workbook = { strings: [], numberKinds: [], epochMs: Date.UTC(1900, 0, 1) - 2 * DAY_MS };
  const sheets: { name: string; part: string }[] = [];
  await archive.read(main, {
    open(element, attributes) {
      const { name = "", state = "visible", date1904 } = attributes;
      if (date1904 === "1" || date1904 === "true") workbook.epochMs = Date.UTC(1904, 0, 1);
      const sheet = localName(element) === "sheet" && relationships.get(prefixed(attributes, "id") ?? "");
      if (sheet && sheet.kind === "worksheet" && state === "visible") sheets.push({ name, part: sheet.part });
    },
  });
  for (const part of partsOf(relationships, "sharedStrings")) await archive.read(part, stringReader(workbook));
  for (const part of partsOf(relationships, "styles")) await archive.read(part, styleReader(workbook));
  for (const { name, part } of sheets) {
    draft.addSheetName(name);
    await archive.read(part, sheetReader(workbook, draft));
    const drawings = partsOf(await relationshipsOf(archive, part, draft), "drawing");
    for (const drawing of drawings) await archive.read(drawing, paragraphReader(draft));
  }
}
