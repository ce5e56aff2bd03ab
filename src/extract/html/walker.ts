import { Tokenizer, type TokenizerCallbacks } from "htmlparser2";
import { Refusal } from "../../errors.js";
import { LIMITS } from "../../limits.js";
import { Attributes } from "./attributes.js";
import { BLOCK, createTag, FOREIGN, FORMATTING, KNOWN_TAG_COUNT, SILENT, TAGS, type Tag, tagId, VOID } from "./tags.js";

/** Each `open` gets one `close` with the same depth, which no other open element has. Offsets are into the source. */
export interface Visitor {
  open(tag: Tag, attributes: Attributes, depth: number): void;
  close(tag: Tag, depth: number): void;
  text(start: number, end: number): void;
  comment(start: number, end: number): void;
}

/** Reports the elements of a page in one pass, supplying the end tags that the page leaves out. */
export function walk(source: string, isXhtml: boolean, visitor: Visitor): void {
  // Entities are decoded later, and only in the text and attributes that are kept.
  const options = { decodeEntities: false, recognizeSelfClosing: isXhtml };
  const tokenizer = new Tokenizer(options, new Walker(source, isXhtml, visitor));
  tokenizer.write(source);
  tokenizer.end();
}

const P = tagId("p");
const BR = TAGS.find("br", 0, 2) as Tag;
const TABLE = tagId("table");
const SVG = tagId("svg");
const TEMPLATE = tagId("template");

/** Holds the place of an inline element that was closed around a block still open. */
const GAP = createTag("", -1, FORMATTING);

/** Nothing here searches the stack, so time is linear however the tags are mismatched. */
class Walker implements TokenizerCallbacks {
  readonly #source: string;
  readonly #isXhtml: boolean;
  readonly #visitor: Visitor;
  readonly #attributes: Attributes;
  readonly #customTags = new Map<string, Tag>();
  /** By depth, from 1: the open element, the next one out with its id, and the nearest block at or around it. */
  readonly #stack: Tag[] = [GAP];
  readonly #outer: number[] = [0];
  readonly #block: number[] = [0];
  /** By tag id: the depth of the innermost open element, or 0. */
  readonly #innermost: number[] = new Array(KNOWN_TAG_COUNT).fill(0);
  #depth = 0;
  #nesting = 0;
  #foreign = 0;
  #tag = GAP;

  constructor(source: string, isXhtml: boolean, visitor: Visitor) {
    this.#source = source;
    this.#isXhtml = isXhtml;
    this.#visitor = visitor;
    this.#attributes = new Attributes(source);
  }

  onopentagname(start: number, end: number): void {
    this.#tag = TAGS.find(this.#source, start, end) ?? this.#customTag(start, end);
    this.#attributes.clear(start - 1);
  }

  onattribname(start: number, end: number): void {
    this.#attributes.addName(start, end);
  }

  onattribdata(start: number, end: number): void {
    this.#attributes.addValue(start, end);
  }

  onopentagend(): void {
    const tag = this.#tag;
    if (tag.flags & BLOCK) {
      // HTML content ends an unclosed drawing, and any block ends a paragraph.
      if (this.#foreign > 0) this.#closeThrough(this.#depthOf(SVG));
      if (this.#depthOf(P) > this.#depthOf(TEMPLATE)) this.#closeThrough(this.#depthOf(P));
    }
    if (tag.ends.length > 0) this.#closeImplied(tag);
    const depth = this.#depth + 1;
    this.#visitor.open(tag, this.#attributes, depth);
    if (tag.flags & VOID) {
      this.#visitor.close(tag, depth);
      return;
    }
    if (!(tag.flags & FORMATTING) && ++this.#nesting > LIMITS.htmlDepth) {
      throw new Refusal(`its HTML elements are nested more than ${LIMITS.htmlDepth} deep`);
    }
    if (tag.flags & FOREIGN) this.#foreign++;
    this.#depth = depth;
    this.#stack[depth] = tag;
    this.#outer[depth] = this.#depthOf(tag.id);
    this.#block[depth] = tag.flags & BLOCK ? depth : (this.#block[depth - 1] as number);
    this.#innermost[tag.id] = depth;
  }

  onselfclosingtag(): void {
    this.onopentagend();
    const { flags } = this.#tag;
    // Browsers leave `<span/>` open, but its author meant it to be empty, and thousands of them are not nesting.
    const closes = this.#isXhtml || this.#foreign > 0 || !(flags & (BLOCK | FORMATTING | SILENT));
    if (closes && !(flags & VOID)) this.#closeThrough(this.#depth);
  }

  onclosetag(start: number, end: number): void {
    const tag = TAGS.find(this.#source, start, end) ?? this.#customTag(start, end);
    const depth = this.#depthOf(tag.id);
    if (depth > 0) {
      // A stray end tag in a cell closes nothing outside its table.
      if (depth >= this.#depthOf(TABLE) || tag.id === TEMPLATE) this.#closeAt(depth);
    } else if (tag.flags & BLOCK || tag === BR) {
      // Unmatched, it still parts the words around it.
      this.#attributes.clear(-1);
      this.#tag = BR;
      this.onopentagend();
    }
  }

  ontext(start: number, end: number): void {
    this.#visitor.text(start, end);
  }

  oncomment(start: number, end: number, endOffset: number): void {
    this.#visitor.comment(start, end - endOffset);
  }

  onend(): void {
    this.#closeThrough(1);
  }

  isInForeignContext(): boolean {
    return this.#foreign > 0;
  }

  onattribend(): void {}
  onattribentity(): void {}
  oncdata(): void {}
  ondeclaration(): void {}
  onprocessinginstruction(): void {}
  ontextentity(): void {}

  #depthOf(id: number): number {
    return this.#innermost[id] as number;
  }

  #customTag(start: number, end: number): Tag {
    const name = this.#source.slice(start, end).toLowerCase();
    let tag = this.#customTags.get(name);
    if (!tag) {
      tag = createTag(name, this.#innermost.push(0) - 1, 0);
      this.#customTags.set(name, tag);
    }
    return tag;
  }

  #closeImplied(tag: Tag): void {
    for (const id of tag.ends) {
      const depth = this.#depthOf(id);
      if (depth > 0 && !this.#isFenced(tag, depth)) this.#closeAt(depth);
    }
  }

  #isFenced(tag: Tag, depth: number): boolean {
    for (const id of tag.within) if (this.#depthOf(id) > depth) return true;
    return false;
  }

  #closeAt(depth: number): void {
    const tag = this.#stack[depth] as Tag;
    if (tag.flags & FORMATTING && (this.#block[this.#depth] as number) > depth) {
      this.#release(depth);
      this.#stack[depth] = GAP;
    } else {
      this.#closeThrough(depth);
    }
  }

  /** Closes the element at `depth` and all inside it. Depth 0 names no element. */
  #closeThrough(depth: number): void {
    if (depth === 0) return;
    while (this.#depth >= depth) this.#release(this.#depth--);
  }

  #release(depth: number): void {
    const tag = this.#stack[depth] as Tag;
    if (tag === GAP) return;
    this.#innermost[tag.id] = this.#outer[depth] as number;
    if (!(tag.flags & FORMATTING)) this.#nesting--;
    if (tag.flags & FOREIGN) this.#foreign--;
    this.#visitor.close(tag, depth);
  }
}
