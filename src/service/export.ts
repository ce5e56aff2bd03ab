import { allDocuments, type StoredDocument } from "../store/documents.js";
import type { Sql } from "../store/sql.js";
import type { KnownSite } from "./directory.js";

export interface ExportedPage {
  url: string;
  title: string;
  text: string;
  description: string;
  language: string;
  date?: string;
  image?: string;
  fields?: Record<string, string[]>;
  site: string;
}

export function toExported(document: StoredDocument, site: string): ExportedPage {
  const { url, title, text, description, language, date, image, fields } = document;
  return {
    url,
    title,
    text,
    description,
    language,
    ...(date && { date }),
    ...(image && { image }),
    ...(fields && { fields }),
    site,
  };
}

export async function* exportPages(sql: Sql, sites: readonly KnownSite[]): AsyncGenerator<ExportedPage> {
  for (const { name, stored } of sites) {
    for await (const document of stored ? allDocuments(sql, stored.id) : []) yield toExported(document, name);
  }
}
