import { decodeText } from "../decode.js";
import type { Block, Extraction } from "../types.js";
import { selectMainText } from "./main-text.js";
import { Metadata } from "./metadata.js";
import { isLinked, type Line } from "./outline.js";
import { Reader } from "./reader.js";
import { walk } from "./walker.js";

/** Main text shorter than this, beside a password field, is the wording of the form. */
const SIGN_IN_CHARS = 400;
const PLACEHOLDER = /^(?:loading\b.{0,30}|.{0,30}(?:…|\.\.\.))$/i;
/** An unclosed link takes in the rest of its page. */
const LINK_TEXT_CHARS = 300;

/** Reads a page. Throws a `Refusal` when it is nested too deeply or has too many links. */
export function extractHtml(bytes: Uint8Array, options: { contentType?: string } = {}): Extraction {
  const source = decodeText(bytes, options.contentType);
  const metadata = new Metadata();
  const reader = new Reader(source, metadata);
  walk(source, /xhtml\+xml/i.test(options.contentType ?? ""), reader);
  const outline = reader.finish();
  const { page, content, isStory } = metadata.describe();
  const kept = selectMainText(outline, isStory);

  const { text } = outline;
  const blocks = outline.lines.filter((_, index) => kept[index]).map((line) => blockOf(line, text));
  const links = outline.links.map(({ href, start, end, alt, line }) => ({
    href,
    text: end === start ? alt : kept[line] ? text.slice(start, Math.min(end, start + LINK_TEXT_CHARS)).trim() : "",
  }));
  content.title ||= blocks.find((block) => block.level)?.text ?? "";

  const extraction: Extraction = { ...page, content: { ...content, blocks }, links };
  if (metadata.hasPassword && blocks.reduce((sum, block) => sum + block.text.length, 0) < SIGN_IN_CHARS)
    extraction.signIn = true;
  if (metadata.hasScripts && blocks.every((block) => PLACEHOLDER.test(block.text))) extraction.shell = true;
  return extraction;
}

function blockOf(line: Line, text: string): Block {
  const block: Block = { text: text.slice(line.start, line.end) };
  const linked = isLinked(line);
  if (line.level > 0) block.level = line.level;
  // A table of contents set as a definition list defines nothing.
  if (line.term && (line.anchor !== "" || !linked)) block.term = true;
  if (line.anchor !== "") block.anchor = line.anchor;
  if (linked) block.linked = true;
  return block;
}
