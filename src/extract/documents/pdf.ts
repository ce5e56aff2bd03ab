import { fileURLToPath } from "node:url";
import { getDocumentProxy, getResolvedPDFJS } from "unpdf";
import { builtFile } from "../../built-file.js";
import { Refusal } from "../../errors.js";
import { withBufferBudget } from "./buffer-budget.js";
import { type Draft, ENCRYPTED, NotIndexable } from "./draft.js";
import { type Line, linesOf, paragraphsOf } from "./pdf-layout.js";

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

const OPTIONS = {
  // Scripts and fonts are of no use here, and warnings would go to the terminal.
  isEvalSupported: false,
  disableFontFace: true,
  useSystemFonts: false,
  verbosity: 0,
  // Adobe's character maps, which CJK fonts name without embedding them (ISO 32000-1 section 9.7.5.2). A path will do.
  cMapUrl: `${fileURLToPath(builtFile("cmaps"))}/`,
  cMapPacked: true,
};

async function readMetadata(pdf: Pdf, draft: Draft): Promise<void> {
  const { info, metadata } = await pdf.getMetadata();
  const { Title, Subject, Language, CreationDate } = info as Record<string, unknown>;
  const first = (...values: unknown[]) => values.filter((value) => typeof value === "string").find(Boolean) ?? "";
  draft.title = first(Title, metadata?.get("dc:title"));
  draft.description = first(Subject, metadata?.get("dc:description"));
  draft.language = first(Language);
  draft.date = first(CreationDate, metadata?.get("xmp:createdate")).replace(/^(?:D:)?(\d{4})(\d\d)(\d\d)/, "$1-$2-$3 ");
}

async function readPages(pdf: Pdf, draft: Draft): Promise<Line[][]> {
  const pages: Line[][] = [];
  let chars = 0;
  for (let number = 1; number <= pdf.numPages; number++) {
    const page = await pdf.getPage(number);
    const lines = linesOf((await page.getTextContent()).items.filter((item) => "str" in item));
    pages.push(lines);
    for (const { text } of lines) chars += text.length;
    draft.checkRoom(chars);
    for (const { url, unsafeUrl } of await page.getAnnotations()) {
      // A relative link has only the second.
      if (url ?? unsafeUrl) draft.link(url ?? unsafeUrl);
    }
    page.cleanup();
  }
  return pages;
}

export async function readPdf(bytes: Buffer, draft: Draft): Promise<void> {
  draft.type = "pdf";
  // PDF.js would salvage the pages before the cut, and half a file must not replace a whole one.
  const end = bytes.lastIndexOf("%%EOF");
  if (end < 0 || bytes.includes("endobj", end)) throw new Refusal("it is corrupt: the PDF is cut off before its end");
  await getResolvedPDFJS();
  // PDF.js takes the array away from its caller.
  const data = new Uint8Array(bytes);
  const pages = await withBufferBudget(async () => {
    const pdf = await getDocumentProxy(data, OPTIONS).catch((error: Error) => {
      throw error.name === "PasswordException" ? new NotIndexable(ENCRYPTED) : error;
    });
    try {
      await readMetadata(pdf, draft);
      return await readPages(pdf, draft);
    } finally {
      await pdf.loadingTask.destroy();
    }
  });
  if (pages.every((lines) => lines.length === 0)) {
    throw new NotIndexable("it has no text layer: its pages are scanned, or blank");
  }

  for (const [index, paragraphs] of paragraphsOf(pages).entries()) {
    // Browsers open a PDF at `#page=N` (RFC 8118 section 3).
    const anchor = `page=${index + 1}`;
    for (const { text, isHeading } of paragraphs) draft.add(text, isHeading ? { level: 2, anchor } : { anchor });
  }
}
