import { pipeline } from "node:stream";
import { DecodeStream } from "encoding-sniffer";
import { Parser } from "htmlparser2";
import { Refusal } from "../errors.js";

/** The parser's work on each tag grows with the depth. */
const MAX_DEPTH = 256;

export type Attributes = Record<string, string>;

/** Names are as written, prefix included. The root element has depth 1. */
export interface XmlHandler {
  open(name: string, attributes: Attributes, depth: number): void;
  text?(text: string, depth: number): void;
  close?(name: string, depth: number): void;
}

export interface TextSink {
  write(text: string): void;
  end(): void;
}

/** By BOM or XML declaration, else UTF-8. An error of the source is thrown to whoever iterates. */
export function decodeChunks(chunks: AsyncIterable<Uint8Array>): AsyncIterable<string> {
  return pipeline(chunks, new DecodeStream({ defaultEncoding: "utf-8" }), () => {});
}

export function localName(name: string): string {
  return name.slice(name.indexOf(":") + 1);
}

/** Reads XML piece by piece. It forgives stray ampersands and unclosed inner tags, but not an unclosed root. */
export function xmlSink(handler: XmlHandler): TextSink {
  let depth = 0;
  let rooted = false;
  const parser = new Parser(
    {
      onopentag(name, attributes) {
        if (++depth > MAX_DEPTH) throw new Refusal(`its XML is nested deeper than the limit of ${MAX_DEPTH} elements`);
        rooted = true;
        handler.open(name, attributes, depth);
      },
      ontext: (text) => handler.text?.(text, depth),
      onclosetag(name) {
        handler.close?.(name, depth);
        depth--;
      },
    },
    { xmlMode: true },
  );
  return {
    write: (text) => parser.write(text),
    // The parser's own end() would close whatever is open, and so hide the cut.
    end() {
      if (depth > 0 || !rooted) throw new Refusal("it is cut off: its XML ends before the root element closes");
    },
  };
}
