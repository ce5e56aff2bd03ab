/** Changes whenever the same bytes would give other text or links, so that stored pages are extracted again. */
export const EXTRACTOR_VERSION = 2;

export function mediaTypeOf(contentType: string | undefined): string {
  return contentType?.split(/[;,]/, 1)[0]?.trim().toLowerCase() ?? "";
}

const HTML_TYPE = /^(?:text\/html|application\/xhtml\+xml)$/;
const PDF_TYPE = /^application\/(?:x-)?pdf$/;
const OOXML_TYPE =
  /^application\/vnd\.(?:openxmlformats-officedocument\.|ms-(?:word|excel|powerpoint)\..*macroenabled)/;
const ODF_TYPE = /^application\/vnd\.oasis\.opendocument\.(?:text|spreadsheet|presentation)/;
const MARKDOWN_TYPE = /^text\/(?:x-)?markdown$/;
/** What a server says when it does not know, or wants the browser to save the file. */
const VAGUE_TYPE = /^$|octet-?stream$|^application\/(?:(?:x-)?(?:force-?)?download|(?:x-)?(?:binary|unknown))$/;
/** What a server with an old table of types calls an Office file. */
const OUTDATED_TYPE = /^application\/(?:zip|x-zip-compressed|msword|vnd\.ms-(?:word|excel|powerpoint))$/;

const OFFICE_EXTENSION = /^(?:do[ct][xm]|xl[st][xm]|p(?:pt|ps|ot)[xm]|o[dt][tsp])$/;
const MARKDOWN_EXTENSION = /^(?:md|markdown|mdown|mkd)$/;
const OTHER_EXTENSION = /^(?:pdf|txt|text|[sx]?html?)$/;
/** None, or that of a program that may send anything. */
const SILENT_EXTENSION = /^(?:php\d?|as[ph]x?|axd|jspx?|cfm|cgi|do|action)?$/;
/** Sphinx publishes the source of each page beside the page. */
const PAGE_SOURCE = /\/_sources\/[^?]*\.txt$/;

/** In lower case, without the dot. The end of a version number, as in `report-1.2`, is none. */
function extensionOf(url: string): string {
  return /\.(\d?[a-z][a-z\d]{0,9})$/.exec(new URL(url).pathname.toLowerCase())?.[1] ?? "";
}

export function isMarkdown(contentType: string | undefined, url: string): boolean {
  return MARKDOWN_TYPE.test(mediaTypeOf(contentType)) || MARKDOWN_EXTENSION.test(extensionOf(url));
}

/** Whether the type, or failing that the URL, promises a PDF or Office file. */
export function promisesDocument(contentType: string | undefined, url: string): boolean {
  const type = mediaTypeOf(contentType);
  const extension = extensionOf(url);
  if ([PDF_TYPE, OOXML_TYPE, ODF_TYPE].some((pattern) => pattern.test(type))) return true;
  return !MARKDOWN_TYPE.test(type) && (extension === "pdf" || OFFICE_EXTENSION.test(extension));
}

/** Whether a response's body is worth downloading. */
export function isReadable(contentType: string | undefined, url: string): boolean {
  const type = mediaTypeOf(contentType);
  if ([HTML_TYPE, PDF_TYPE, OOXML_TYPE, ODF_TYPE, MARKDOWN_TYPE].some((pattern) => pattern.test(type))) return true;
  if (OUTDATED_TYPE.test(type)) return OFFICE_EXTENSION.test(extensionOf(url));
  // text/plain is vague too: it is what servers call source code, checksums, keys and logs.
  if (type !== "text/plain" && !VAGUE_TYPE.test(type)) return false;
  const extension = extensionOf(url);
  const wanted = [SILENT_EXTENSION, OFFICE_EXTENSION, MARKDOWN_EXTENSION, OTHER_EXTENSION];
  return wanted.some((pattern) => pattern.test(extension)) && !PAGE_SOURCE.test(url);
}

/** The first kilobyte, one character a byte. */
export function headOf(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, Math.min(bytes.length, 1024)).toString("latin1");
}

/** Whether a body is a web page, as opposed to a document. */
export function isHtml(contentType: string | undefined, bytes: Uint8Array): boolean {
  const type = mediaTypeOf(contentType);
  const head = headOf(bytes);
  // A download script that sets no type sends its files as text/html.
  if (HTML_TYPE.test(type)) return !head.startsWith("%PDF-") && !head.startsWith("PK\x03\x04");
  if (!VAGUE_TYPE.test(type)) return false;
  const markup = head.replaceAll("\0", "").replace(/^(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*/, "");
  // Markdown may open with a tag too, so a download has to be a whole page.
  const tag = type === "" ? /<(?:!doctype html|!--|[a-z][a-z\d]*[\s>])/i : /<(?:!doctype html|html|head|body)[\s>]/i;
  return markup.startsWith("<") && tag.test(markup);
}

/** Office names the folder after the page, with a suffix in the language of the installation. */
const OFFICE_FOLDER =
  "(?:[_.-](?:files|dateien|filer|fichiers|archivos|arquivos|ficheiros|bestanden|file|pliki|soubory|elemei|tiedostot|" +
  "dosyalar|datoteke|fitxers|failid|fails|bylos|fajlovi|fitxategiak))";
const OFFICE_SUPPORT_FILE = new RegExp(
  `(?<!/)${OFFICE_FOLDER}/(?:(?:filelist|colorschememapping|pres|(?:item|props|master)\\d+)\\.xml|[^/]+\\.(?:thmx|mso|[ew]mz)|` +
    "(?:header|tabstrip|fullscreen|master\\d+)\\.html?|(?:master\\d+_)?stylesheet\\.css|script\\.js|preview\\.wmf)$",
  "i",
);

/**
 * Whether the URL is a support file in the folder that Office writes on "save as web page". Sheets and slides hold the
 * content, and PowerPoint's frame.htm and outline.htm lead to them, so those are not.
 */
export function isOfficeSupportFile(url: string): boolean {
  return OFFICE_SUPPORT_FILE.test(url.split(/[?#]/, 1)[0] ?? "");
}

/** The type under which a document from a plug-in is cached: its extraction, as JSON. */
export const SUPPLIED_TYPE = "application/x-freshdex-extraction";
