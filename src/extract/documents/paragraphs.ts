import type { Attributes, XmlHandler } from "../xml.js";
import type { Draft } from "./draft.js";

/** Hides from the handler each element that `isSkipped` picks, with all that it holds. */
export function skipping(
  isSkipped: (name: string, attributes: Attributes) => boolean,
  handler: XmlHandler,
): XmlHandler {
  let skippedAt = 0;
  return {
    open(name, attributes, depth) {
      if (skippedAt > 0) return;
      if (isSkipped(name, attributes)) skippedAt = depth;
      else handler.open(name, attributes, depth);
    },
    text: (text, depth) => skippedAt === 0 && handler.text?.(text, depth),
    close(name, depth) {
      if (skippedAt === 0) handler.close?.(name, depth);
      else if (depth === skippedAt) skippedAt = 0;
    },
  };
}

/** The paragraphs that are open. A text box or footnote within one is a block of its own, and follows it. */
export class Paragraphs {
  readonly #draft: Draft;
  readonly #open: { text: string; level: number }[] = [];
  #inner: { text: string; level: number }[] = [];

  constructor(draft: Draft) {
    this.#draft = draft;
  }

  open(level = 0): void {
    this.#open.push({ text: "", level });
  }

  setLevel(level: number): void {
    const paragraph = this.#open.at(-1);
    if (paragraph) paragraph.level = level;
  }

  append(text: string): void {
    const paragraph = this.#open.at(-1);
    if (!paragraph) return;
    paragraph.text += text;
    this.#draft.checkRoom(paragraph.text.length);
  }

  close(): void {
    const paragraph = this.#open.pop();
    if (!paragraph) return;
    if (this.#open.length > 0) this.#inner.push(paragraph);
    else {
      for (const each of [paragraph, ...this.#inner]) this.#draft.add(each.text, each);
      this.#inner = [];
    }
  }
}
