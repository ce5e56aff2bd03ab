import { unescape as unescapeUrl } from "node:querystring";
import { messageOf, Refusal } from "../../errors.js";
import { headOf, isMarkdown, mediaTypeOf, promisesDocument } from "../formats.js";
import { dateOf, languageOf } from "../html/metadata.js";
import { cleanText } from "../html/text.js";
import type { Content, Extraction } from "../types.js";
import { Draft, ENCRYPTED, NotIndexable } from "./draft.js";
import { readPlainText, textIn } from "./plain-text.js";
import { chooseTitle } from "./title.js";

export interface DocumentSource {
  url: string;
  contentType?: string | undefined;
}

/** The container of Office 97-2003 files, in which later versions wrap a file that has a password. */
const COMPOUND_FILE = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";

/** The content decides, since servers mislabel downloads. */
async function read(bytes: Buffer, { url, contentType }: DocumentSource, draft: Draft): Promise<void> {
  const head = headOf(bytes);
  const promised = promisesDocument(contentType, url);
  if (head.startsWith("PK\x03\x04")) return (await import("./office.js")).readOffice(bytes, draft);
  if (head.startsWith(COMPOUND_FILE)) {
    const encrypted = bytes.includes("EncryptedPackage", 0, "utf16le");
    throw new NotIndexable(encrypted ? ENCRYPTED : "it is in an Office 97-2003 format, which is not indexed");
  }
  // Viewers accept a PDF after some stray output, but a text may merely mention the signature.
  if (promised ? head.includes("%PDF-") : /^(?:\xef\xbb\xbf)?\s*%PDF-/.test(head)) {
    return (await import("./pdf.js")).readPdf(bytes, draft);
  }
  if (promised)
    throw new Refusal(`it is corrupt: it is ${head ? "not the kind of file that it claims to be" : "empty"}`);
  const text = textIn(bytes, contentType);
  if (text !== null && isMarkdown(contentType, url)) return (await import("./markdown.js")).readMarkdown(text, draft);
  // A download that is not called text is no prose if it opens as XML, JSON, RTF, PostScript or a script does.
  if (text === null || (mediaTypeOf(contentType) !== "text/plain" && /^\s*(?:[<{]|\[\s*[{["]|[#%]!)/.test(text))) {
    throw new NotIndexable("its format is not one that is indexed");
  }
  readPlainText(text, draft);
}

/**
 * Reads a PDF, Office, OpenDocument, Markdown or text file. One that is encrypted, scanned or in another format gets
 * `whyNot`. Rejects with a Refusal when it is corrupt or past a limit.
 */
export async function extractDocument(bytes: Uint8Array, source: DocumentSource): Promise<Extraction> {
  const draft = new Draft();
  const flags = { noindex: false, nofollow: false, links: draft.links };
  try {
    await read(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength), source, draft);
    if (draft.blocks.length === 0) throw new NotIndexable("it has no text");
  } catch (error) {
    if (error instanceof NotIndexable) {
      return { ...flags, content: { title: "", description: "", language: "", blocks: [] }, whyNot: error.message };
    }
    throw error instanceof Refusal ? error : new Refusal(`it is corrupt: ${messageOf(error).split("\n", 1)[0]}`);
  }
  const fileName = unescapeUrl(new URL(source.url).pathname.split("/").findLast(Boolean) ?? "");
  const content: Content = {
    title: chooseTitle(cleanText(draft.title), draft.blocks, cleanText(fileName)),
    description: cleanText(draft.description),
    language: languageOf(draft.language),
    blocks: draft.blocks,
    fields: { type: [draft.type] },
  };
  const date = dateOf(draft.date);
  // A program that knows no date writes the start of its calendar.
  if (date && date > "1980-01-01") content.date = date;
  return { ...flags, content };
}
