import { Refusal } from "../../errors.js";
import { LIMITS } from "../../limits.js";
import { ATTRIBUTE, type Attributes } from "./attributes.js";
import { markerOf, Switches } from "./markers.js";
import type { Metadata } from "./metadata.js";
import { createRegion, type Line, type LinkSpan, type Outline, type Region } from "./outline.js";
import { CHOSEN, HIDDEN, IGNORED, MAIN, rolesOf, WRAPPER } from "./roles.js";
import type { Picks } from "./selectors.js";
import { BLOCK, FORMATTING, HEAD, NOTABLE, SILENT, SPACED, type Tag, tagId } from "./tags.js";
import { cleanText, createScratch, TextBuffer } from "./text.js";
import type { Visitor } from "./walker.js";

const A = tagId("a");
const DIV = tagId("div");
const DT = tagId("dt");
const DFN = tagId("dfn");
const SECTION = tagId("section");
const SPAN = tagId("span");
const TEMPLATE = tagId("template");

const PERMALINK = /^ ?(?:[¶#§∞⚓\ue000-\uf8ff]|🔗)\ufe0f?$/u;
/** A page is read to its end before the next is begun. */
const PAGE_SCRATCH = createScratch(1 << 21);
const PERMALINK_CHARS = 4;
/** An id made from a hash or a clock. It may differ on each request, which would make the page seem changed. */
const GENERATED_ID = /(?=[a-f]{0,7}\d)[a-f\d]{8}|^:/i;

export interface ReadOptions {
  picks?: Picks | undefined;
  followNofollow?: boolean | undefined;
}

/** Turns the elements of a page into its outline, and hands those that describe the page to `metadata`. */
export class Reader implements Visitor {
  readonly #source: string;
  readonly #metadata: Metadata;
  readonly #picks: Picks | undefined;
  readonly #followNofollow: boolean;
  readonly #text: TextBuffer;
  readonly #lines: Line[] = [];
  readonly #regions: Region[] = [];
  readonly #links: LinkSpan[] = [];
  #region: Region | undefined;

  // Each is the depth of the open element that began the state, or 0.
  #silentDepth = 0;
  #templateDepth = 0;
  #labelDepth = 0;
  #capturedDepth = 0;

  // The line being written.
  #lineStart = 0;
  #linkChars = 0;
  #level = 0;
  #term = false;
  #anchor = "";
  #labelEnd = 0;

  /** An id that leads to whatever text comes next, good while the text still has the length `#nextAnchorAt`. */
  #nextAnchor = "";
  #nextAnchorAt = -1;
  #nextAnchorIsSection = false;
  #link: LinkSpan | undefined;
  #inHead = true;

  readonly #switches = new Switches();
  #sawInclude = false;

  constructor(source: string, metadata: Metadata, { picks, followNofollow = false }: ReadOptions) {
    this.#picks = picks;
    this.#followNofollow = followNofollow;
    this.#source = source;
    this.#metadata = metadata;
    this.#text = new TextBuffer(source.length + 1, PAGE_SCRATCH);
  }

  open(tag: Tag, attributes: Attributes, depth: number): void {
    if (this.#templateDepth > 0) return;
    const { flags } = tag;
    if (this.#silentDepth === 0) {
      const roles = this.#picks ? this.#pickedRoles(this.#picks, tag, attributes) : rolesOf(tag, attributes);
      const isBlock = (flags & BLOCK) !== 0 || (roles & (flags & FORMATTING ? CHOSEN : CHOSEN | MAIN)) !== 0;
      if (roles & WRAPPER) this.#metadata.addClasses(attributes);
      this.#switches.open(attributes, depth);
      if (isBlock) this.#breakAt(tag);
      else if (flags & SPACED) this.#text.space();
      // A hidden block may yet turn out to be the whole page, so it is read and judged later.
      if (flags & SILENT || roles & IGNORED || (roles & HIDDEN && !isBlock)) {
        this.#silentDepth = depth;
      } else {
        if (isBlock && roles !== 0) this.#openRegion(roles, depth);
        this.#noteLabel(tag, attributes, depth);
      }
    }
    if (flags & NOTABLE) this.#openNotable(tag, attributes, depth);
    else if (tag.id === TEMPLATE) this.#templateDepth = depth;
    else if (this.#inHead && !(flags & HEAD) && !this.#isHidden()) this.#inHead = false;
  }

  close(tag: Tag, depth: number): void {
    if (this.#templateDepth > 0) {
      if (depth !== this.#templateDepth) return;
      this.#templateDepth = 0;
    }
    if (tag.id === A) this.#closeLink();
    this.#switches.close(depth);
    if (this.#silentDepth > 0) {
      if (depth === this.#capturedDepth) this.#capturedDepth = 0;
      if (depth !== this.#silentDepth) return;
      this.#silentDepth = 0;
    }
    if (depth === this.#labelDepth) {
      this.#labelDepth = 0;
      this.#labelEnd = this.#text.length;
    }
    // An inline element may be closed around a block that stays open. Its region then ends with the next one out.
    const innermost = this.#region?.depth ?? 0;
    if (innermost === depth || (innermost > depth && !(tag.flags & FORMATTING))) {
      this.#breakAt(tag);
      this.#closeRegions(depth);
    } else if (tag.flags & BLOCK) this.#breakAt(tag);
    else if (tag.flags & SPACED) this.#text.space();
  }

  text(start: number, end: number): void {
    if (this.#silentDepth > 0 || !this.#switches.index) {
      if (this.#capturedDepth > 0) this.#metadata.addText(this.#source.slice(start, end));
      return;
    }
    const before = this.#text.length;
    this.#text.append(this.#source, start, end, true);
    if (this.#link) this.#linkChars += this.#text.length - before;
  }

  comment(start: number, end: number): void {
    const marker = markerOf(this.#source, start, end);
    if (!marker) return;
    if (marker.includes && !this.#sawInclude) {
      this.#sawInclude = true;
      this.#endLine();
      if (marker.index) this.#regions.unshift({ ...createRegion(IGNORED, 0, 0), end: this.#lines.length });
    }
    this.#text.space();
    this.#switches.set(marker);
  }

  finish(): Outline {
    this.#endLine();
    this.#closeRegions(0);
    return { text: this.#text.read(), lines: this.#lines, regions: this.#regions, links: this.#links };
  }

  #openRegion(roles: number, depth: number): void {
    this.#region = createRegion(roles, this.#lines.length, depth, this.#region);
    this.#regions.push(this.#region);
  }

  #closeRegions(depth: number): void {
    for (let region = this.#region; region && region.depth >= depth; region = region.parent) {
      region.end = this.#lines.length;
      if (region.parent && region.end > region.first) region.parent.holds |= region.roles | region.holds;
      this.#region = region.parent;
    }
  }

  /** A content selector that matches overrules the attributes that choose text. */
  #pickedRoles(picks: Picks, tag: Tag, attributes: Attributes): number {
    const picked = picks.roles.get(attributes.tagStart) ?? 0;
    // These are reported as empty elements, and last to the end of the page.
    if (picked && (tag.name === "body" || tag.name === "html")) this.#openRegion(picked, 0);
    return picked | (rolesOf(tag, attributes) & (picks.hasContent ? ~CHOSEN : ~0));
  }

  #isHidden(): boolean {
    return ((this.#region?.roles ?? 0) & HIDDEN) !== 0;
  }

  #inContent(): boolean {
    return this.#silentDepth === 0 && this.#switches.index && !this.#region?.peripheral;
  }

  /** Follows headings and terms, and the ids that lead to them. */
  #noteLabel(tag: Tag, attributes: Attributes, depth: number): void {
    const id = attributes.get(ATTRIBUTE.id) || (tag.id === A ? attributes.get(ATTRIBUTE.name) : "");
    const position = this.#text.length;
    const startsLine = position === this.#lineStart;
    if (tag.level > 0 || tag.id === DT || (tag.id === DFN && startsLine && this.#labelDepth === 0)) {
      this.#labelDepth = depth;
      this.#level = tag.level;
      this.#term = tag.level === 0;
      this.#anchor = id;
    } else if (id !== "" && this.#labelDepth > 0) {
      this.#anchor ||= id;
    } else if (id !== "" && startsLine) {
      // A section's own id outranks the aliases and index marks that follow it.
      const leads = tag.flags & BLOCK || ((tag.id === A || tag.id === SPAN) && this.#nextAnchorAt !== position);
      if (!leads) return;
      this.#nextAnchor = id;
      this.#nextAnchorAt = position;
      this.#nextAnchorIsSection = tag.id === SECTION;
    }
  }

  #inheritedAnchor(): string {
    const leadsHere = this.#nextAnchorAt === this.#lineStart && !(this.#term && this.#nextAnchorIsSection);
    return leadsHere && !GENERATED_ID.test(this.#nextAnchor) ? this.#nextAnchor : "";
  }

  #breakAt(tag: Tag): void {
    if (this.#labelDepth > 0 && tag.id === DIV) this.#text.space();
    else this.#endLine();
  }

  #endLine(): void {
    const start = this.#lineStart;
    const end = this.#text.length;
    if (end > start) {
      const level = this.#level;
      // A `<dfn>` that merely begins a sentence does not make the sentence a term.
      const term = this.#term && (this.#labelDepth > 0 || this.#labelEnd === end);
      const anchor = level > 0 || term ? this.#anchor || this.#inheritedAnchor() : "";
      this.#lines.push({ start, end, linkChars: this.#linkChars, level, term, anchor });
      this.#text.endLine();
      this.#lineStart = this.#text.length;
      this.#linkChars = 0;
      this.#labelDepth = 0;
    }
    if (this.#labelDepth === 0) {
      this.#level = 0;
      this.#term = false;
    }
  }

  #openNotable(tag: Tag, attributes: Attributes, depth: number): void {
    switch (tag.name) {
      case "a":
        this.#inHead = false;
        this.#closeLink();
        if (attributes.has(ATTRIBUTE.href)) this.#link = this.#addLink(attributes, ATTRIBUTE.href);
        break;
      case "area":
        if (attributes.has(ATTRIBUTE.href)) this.#addLink(attributes, ATTRIBUTE.href).alt = this.#altOf(attributes);
        break;
      case "frame":
      case "iframe":
        if (attributes.has(ATTRIBUTE.src)) this.#addLink(attributes, ATTRIBUTE.src);
        break;
      case "img":
        if (this.#link) this.#link.alt ||= this.#altOf(attributes);
        break;
      case "input":
        // A sign-in box in a sidebar does not make a sign-in page.
        this.#metadata.hasPassword ||= this.#inContent() && attributes.keyword(ATTRIBUTE.type) === "password";
        break;
      case "body":
        this.#inHead = false;
        this.#metadata.addClasses(attributes);
        break;
      default:
        // Inside a drawing, `<title>` is a tooltip.
        if (tag.name === "title" && this.#silentDepth !== depth) break;
        // A refresh in `<noscript>` leads to an apology, not to the page's new home.
        if (attributes.has(ATTRIBUTE["http-equiv"]) && this.#isHidden()) break;
        if (this.#metadata.addElement(tag.name, attributes, this.#inHead)) this.#capturedDepth = depth;
    }
  }

  #addLink(attributes: Attributes, target: number): LinkSpan {
    const start = this.#text.length;
    const line = this.#silentDepth === 0 && this.#switches.index && this.#switches.credit ? this.#lines.length : -1;
    const link = { href: attributes.get(target), start, end: start, alt: "", line };
    const follow = this.#followNofollow || (this.#switches.follow && !attributes.hasToken(ATTRIBUTE.rel, "nofollow"));
    if (follow && this.#links.push(link) > LIMITS.linksPerPage) {
      throw new Refusal(`it has more than ${LIMITS.linksPerPage} links`);
    }
    return link;
  }

  #altOf(attributes: Attributes): string {
    return this.#inContent() && this.#switches.credit ? cleanText(attributes.get(ATTRIBUTE.alt)) : "";
  }

  #closeLink(): void {
    const link = this.#link;
    if (!link) return;
    this.#link = undefined;
    const chars = this.#text.length - link.start;
    const mayBeGlyph = chars > 0 && chars <= PERMALINK_CHARS && link.start >= this.#lineStart;
    if (mayBeGlyph && link.href.includes("#") && PERMALINK.test(this.#text.read(link.start))) {
      this.#text.truncate(link.start);
      this.#linkChars -= chars;
    }
    link.end = this.#text.length;
  }
}
