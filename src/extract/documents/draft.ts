import { Refusal } from "../../errors.js";
import { LIMITS } from "../../limits.js";
import { cleanText } from "../html/text.js";
import type { Block, Link } from "../types.js";

/** A small file can repeat one long string without end. */
const MAX_TEXT_CHARS = 32_000_000;

/** A verdict on a sound file, whereas a Refusal leaves the last good copy in place. */
export class NotIndexable extends Error {}

export const ENCRYPTED = "it is encrypted, and cannot be opened without a password";

/** What a format's reader has found so far. Its metadata is as the file writes it. */
export class Draft {
  type = "";
  title = "";
  description = "";
  language = "";
  date = "";
  readonly blocks: Block[] = [];
  readonly links: Link[] = [];
  #chars = 0;

  add(written: string, { level, anchor }: Pick<Block, "level" | "anchor"> = {}): void {
    this.checkRoom(written.length);
    const text = cleanText(written);
    if (text === "") return;
    this.#chars += text.length;
    this.blocks.push({ text, ...(level ? { level: Math.min(level, 6) } : {}), ...(anchor ? { anchor } : {}) });
  }

  /** A name that the program chose, in whatever language, is a word and a number, and says nothing. */
  addSheetName(name: string): void {
    if (!/^\p{L}+\d{1,2}$/u.test(name) || name.length < 4) this.add(name, { level: 2 });
  }

  /** Refuses the document if this much more text would be too much. */
  checkRoom(chars: number): void {
    if (this.#chars + chars > MAX_TEXT_CHARS) {
      throw new Refusal(`its text is longer than the limit of ${MAX_TEXT_CHARS / 1e6} million characters`);
    }
  }

  link(href: string, text = ""): void {
    if (this.links.push({ href, text: cleanText(text) }) > LIMITS.linksPerPage) {
      throw new Refusal(`it has more than the limit of ${LIMITS.linksPerPage.toLocaleString("en")} links`);
    }
  }
}
