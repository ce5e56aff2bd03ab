/** Changes whenever the same bytes would give other text or links, so that stored pages are extracted again. */
export const EXTRACTOR_VERSION = 1;

export function mediaTypeOf(contentType: string | undefined): string {
  return contentType?.split(/[;,]/, 1)[0]?.trim().toLowerCase() ?? "";
}

export function isReadable(contentType: string | undefined): boolean {
  return ["text/html", "application/xhtml+xml", ""].includes(mediaTypeOf(contentType));
}

/** The type under which a document from a plug-in is cached: its extraction, as JSON. */
export const SUPPLIED_TYPE = "application/x-freshdex-extraction";
