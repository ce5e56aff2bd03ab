import { decodeText } from "../decode.js";
import type { Block, Extraction } from "../types.js";
import { cmsStub, noindexHint } from "./cms.js";
import { findListedPosts } from "./listing.js";
import { selectMainText } from "./main-text.js";
import { Metadata } from "./metadata.js";
import { isLinked, type Line, type Outline } from "./outline.js";
import { Reader, type ReadOptions } from "./reader.js";
import { ARTICLE, CHOSEN, MAIN } from "./roles.js";
import { applySelectors, type Selectors } from "./selectors.js";
import { isSignInPage } from "./sign-in.js";
import { ownTitle } from "./title.js";
import { walk } from "./walker.js";

const PLACEHOLDER = /^(?:loading\b.{0,30}|.{0,30}(?:…|\.\.\.))$/i;
/** An unclosed link takes in the rest of its page. */
const LINK_TEXT_CHARS = 300;
/** Low enough that a tag named in a listing's title counts for less than the word in an article's text. */
const LISTING_BOOST = 0.01;

/** Of the list of a folder's files that a web server makes up. */
const FOLDER_TITLE = /^(?:Index of|Directory listing for) \//;

const CONTENT = CHOSEN | MAIN | ARTICLE;

export interface HtmlOptions {
  contentType?: string | undefined;
  /** The page's address, which helps to tell a listing from an article. */
  url?: string | undefined;
  extract?: Selectors | undefined;
  /** Keeps the links that `rel=nofollow` or a marker comment would leave out. */
  followNofollow?: boolean | undefined;
}

/** Reads a page. Throws a `Refusal` when it is nested too deeply or has too many links. */
export function extractHtml(bytes: Uint8Array, options: HtmlOptions = {}): Extraction {
  const source = decodeText(bytes, options.contentType);
  const isXhtml = /xhtml\+xml/i.test(options.contentType ?? "");
  const picks = applySelectors(source, isXhtml, options.extract ?? {}, (html) => read(html, isXhtml).text);
  const metadata = new Metadata();
  const outline = read(source, isXhtml, metadata, { picks, followNofollow: options.followNofollow });
  const described = metadata.describe();
  const { page, content } = described;
  const selection = selectMainText(outline, described.isStory);

  const url = URL.parse(options.url ?? "");
  const posts = findListedPosts(outline, selection, described.classes, url);
  const listing = posts.length > 0 || FOLDER_TITLE.test(content.title);
  if (!picks?.hasContent) selection.drop(posts);

  const { kept } = selection;
  const { text } = outline;
  const declared = new Uint8Array(outline.lines.length);
  for (const { roles, within, first, end } of outline.regions)
    if (roles & CONTENT && !(within & CONTENT)) declared.fill(1, first, end);
  const blocks: Block[] = [];
  outline.lines.forEach((line, index) => {
    if (kept[index]) blocks.push(blockOf(line, text, declared[index] === 1));
  });
  const links = outline.links.map(({ href, start, end, alt, line }) => ({
    href,
    text: end === start ? alt : kept[line] ? text.slice(start, Math.min(end, start + LINK_TEXT_CHARS)).trim() : "",
  }));
  const title = ownTitle(described, blocks, listing || (url?.pathname === "/" && !url.search));
  const fields = { ...content.fields, ...picks?.fields };
  if (Object.keys(fields).length > 0) content.fields = fields;

  const extraction: Extraction = { ...page, content: { ...content, title, blocks }, links };
  const hint = noindexHint(page);
  if (hint) extraction.noindexHint = hint;
  if (listing) return { ...extraction, listing, content: { ...extraction.content, boost: LISTING_BOOST } };
  const stub = cmsStub(described, outline, kept);
  if (stub) return { ...extraction, ...stub };
  if (metadata.hasPassword && isSignInPage(outline, selection, content.title)) extraction.signIn = true;
  if (metadata.hasScripts && blocks.every((block) => PLACEHOLDER.test(block.text))) extraction.shell = true;
  return extraction;
}

function read(source: string, isXhtml: boolean, metadata = new Metadata(), options: ReadOptions = {}): Outline {
  const reader = new Reader(source, metadata, options);
  walk(source, isXhtml, reader);
  return reader.finish();
}

function blockOf(line: Line, text: string, declared: boolean): Block {
  const block: Block = { text: text.slice(line.start, line.end) };
  if (declared) block.declared = true;
  const linked = isLinked(line);
  if (line.level > 0) block.level = line.level;
  // A table of contents set as a definition list defines nothing.
  if (line.term && (line.anchor !== "" || !linked)) block.term = true;
  if (line.anchor !== "") block.anchor = line.anchor;
  if (linked) block.linked = true;
  return block;
}
