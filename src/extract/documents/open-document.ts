// OpenDocument text, spreadsheets and presentations. Every program writes the prefixes that the standard uses.

import type { Attributes, XmlHandler } from "../xml.js";
import type { Archive } from "./archive.js";
import { type Draft, ENCRYPTED, NotIndexable } from "./draft.js";
import { Paragraphs, skipping } from "./paragraphs.js";

const TYPES = new Map([
  ["office:text", "odt"],
  ["office:spreadsheet", "ods"],
  ["office:presentation", "odp"],
]);
const BLOCKS = new Set([
  "text:p",
  "text:h",
  "svg:title",
  "svg:desc",
  "presentation:footer-decl",
  "presentation:header-decl",
]);
const SPACES = new Set(["text:s", "text:tab", "text:line-break"]);
const UNSEEN = new Set([
  // A comment is shown with the text, but who wrote it and when is no part of that.
  "dc:creator",
  "dc:date",
  "meta:creator-initials",
  "meta:date-string",
  "office:binary-data",
  "text:tracked-changes",
  "table:tracked-changes",
  "text:note-citation",
  "text:ruby-text",
  "text:page-number",
  "text:page-count",
  "text:sheet-name",
]);

function isUnseen(name: string, attributes: Attributes): boolean {
  return UNSEEN.has(name) || attributes["style:display"] === "false" || attributes["text:display"] === "none";
}

/** A master page also holds prompts, such as "Click to edit", and the last values of its fields. */
function isUnseenInMaster(name: string, attributes: Attributes): boolean {
  const isPrompt = !/^(?:header|footer)$/.test(attributes["presentation:class"] ?? "footer");
  return isUnseen(name, attributes) || isPrompt || /^text:(?:date|time|title)$/.test(name);
}

function contentReader(draft: Draft, isSkipped: typeof isUnseen): XmlHandler {
  const paragraphs = new Paragraphs(draft);
  const hiddenStyles = new Set<string | undefined>();
  let style = "";
  let frameLevel = 0;
  /** A spreadsheet's row is one block. */
  let inRow = false;
  const isHidden = (attributes: Attributes) => hiddenStyles.has(attributes["table:style-name"]);
  return skipping((name, attributes) => isSkipped(name, attributes) || isHidden(attributes), {
    open(name, attributes) {
      if (SPACES.has(name) || (inRow && BLOCKS.has(name))) paragraphs.append(" ");
      else if (name === "text:h") paragraphs.open(Number(attributes["text:outline-level"]) || 1);
      else if (BLOCKS.has(name)) paragraphs.open(attributes["text:style-name"] === "Title" ? 1 : frameLevel);
      else if (name === "draw:frame") frameLevel = attributes["presentation:class"] === "title" ? 2 : 0;
      else if (name === "text:a" || name === "draw:a") draft.link(attributes["xlink:href"] ?? "");
      else if (name === "style:style") style = attributes["style:name"] ?? "";
      else if (attributes["table:display"] === "false") hiddenStyles.add(style);
      else if (name === "style:text-properties" && style === "") draft.language ||= attributes["fo:language"] ?? "";
      else if (draft.type === "") draft.type = TYPES.get(name) ?? "";
      else if (draft.type === "ods" && name === "table:table") draft.addSheetName(attributes["table:name"] ?? "");
      else if (draft.type === "ods" && name === "table:table-row") {
        inRow = true;
        paragraphs.open();
      }
    },
    text: (text) => paragraphs.append(text),
    close(name) {
      if (name === "draw:frame") frameLevel = 0;
      else if (inRow ? name === "table:table-row" : BLOCKS.has(name)) {
        inRow = false;
        paragraphs.close();
      }
    },
  });
}

export async function readOpenDocument(archive: Archive, draft: Draft): Promise<void> {
  if ((await archive.properties("META-INF/manifest.xml")).has("encryption-data")) throw new NotIndexable(ENCRYPTED);
  const properties = await archive.properties("meta.xml");
  draft.title = properties.get("title") ?? "";
  draft.description = properties.get("subject") ?? "";
  draft.language = properties.get("language") ?? "";
  draft.date = properties.get("creation-date") ?? "";
  await archive.read("content.xml", contentReader(draft, isUnseen));
  if (draft.type === "") throw new NotIndexable("it is an OpenDocument file, but no text, spreadsheet or presentation");
  for (const name of archive.names.sort()) {
    if (name.endsWith("/content.xml")) await archive.read(name, contentReader(draft, isUnseen));
  }
  if (!archive.has("styles.xml")) return;
  const bodyBlocks = draft.blocks.length;
  await archive.read("styles.xml", contentReader(draft, isUnseenInMaster));
  // Without their fields, the stock headers and footers are only punctuation.
  for (const block of draft.blocks.splice(bodyBlocks)) if (/[\p{L}\d]/u.test(block.text)) draft.blocks.push(block);
}
