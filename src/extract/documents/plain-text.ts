import { decodeText } from "../decode.js";
import type { Draft } from "./draft.js";

/** Null for binary data: the bytes that the WHATWG MIME Sniffing standard, section 3, finds in no text. */
export function textIn(bytes: Uint8Array, contentType: string | undefined): string | null {
  const isBinary = (char: string) => char < " " && !"\t\n\f\r\x1a\x1b".includes(char);
  if ([...decodeText(bytes.subarray(0, 1024), contentType)].some(isBinary)) return null;
  return decodeText(bytes, contentType).replace(/\r\n?/g, "\n");
}

/** Blank lines separate paragraphs. A line underlined with `=`, `-` or `~` is a heading. */
export function readPlainText(text: string, draft: Draft): void {
  draft.type = "txt";
  let lines: string[] = [];
  const endParagraph = (level = 0) => {
    draft.add(lines.join(" "), { level });
    lines = [];
  };
  for (const [written] of text.matchAll(/^.*$/gm)) {
    const line = written.trim();
    if (line === "") endParagraph();
    else if (/^[=~*_-]{3,}$/.test(line)) endParagraph(lines.length !== 1 ? 0 : line[0] === "=" ? 1 : 2);
    else lines.push(line);
  }
  endParagraph();
}
