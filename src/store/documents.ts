import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Document, Section } from "../extract/document.js";
import { type Sql, type Statement, upsert } from "./sql.js";

/** Text is kept in parts that are compressed one by one, so that a snippet costs the same on a page of any size. */
export const DOCUMENTS_SCHEMA = `
  CREATE TABLE documents (
    site_id INTEGER NOT NULL,
    id INTEGER NOT NULL,
    url TEXT NOT NULL,
    title TEXT NOT NULL,
    metadata TEXT NOT NULL,
    PRIMARY KEY (site_id, id),
    UNIQUE (site_id, url)
  );
  CREATE TABLE document_parts (
    site_id INTEGER NOT NULL,
    id INTEGER NOT NULL,
    start INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (site_id, id, start)
  );
`;

const PART_CHARS = 12_000;

/** A document as it is written. Packed in a worker thread, so that the crawl only passes it on. */
export interface PackedDocument {
  url: string;
  title: string;
  metadata: string;
  parts: { start: number; data: Uint8Array }[];
}

export interface StoredDocument extends Document {
  id: number;
}

/** A stretch of a document's text, with the sections and link lists that begin in it. Offsets are the document's. */
export interface Part extends Pick<Document, "text" | "sections" | "linkLists"> {
  start: number;
}

/** A document without its text. */
export type DocumentHead = Omit<StoredDocument, keyof Part>;

interface HeadRow {
  id: number;
  url: string;
  title: string;
  metadata: string;
}

type PartRow = PackedDocument["parts"][number];
/** `gap` counts from the section before, which compresses better than an offset. */
type PackedSection = [gap: number, chars: number, level: number, anchor: string | null];

/** Ends a part between blocks if it can, else between words, and never inside a surrogate pair. */
function partEnd(text: string, start: number): number {
  if (text.length - start <= PART_CHARS * 1.25) return text.length;
  const from = start + PART_CHARS / 2;
  const window = text.slice(from, start + PART_CHARS);
  const cut = window.lastIndexOf("\n") + 1 || window.lastIndexOf(" ") + 1;
  return from + (cut || window.length - (/[\ud800-\udbff]$/.test(window) ? 1 : 0));
}

/** On text this short, deflate is smaller than fast Brotli and quicker to read. The copy lets go of zlib's buffer. */
function deflate(bytes: Uint8Array): Uint8Array {
  return new Uint8Array(deflateRawSync(bytes, { level: 3, windowBits: 14, memLevel: 6, chunkSize: PART_CHARS / 2 }));
}

export function packDocument({ url, title, sections, linkLists, text, ...metadata }: Document): PackedDocument {
  const parts: PartRow[] = [];
  for (let start = 0, section = 0, list = 0; start < text.length; ) {
    const end = partEnd(text, start);
    const outline: PackedSection[] = [];
    for (let next = sections[section], at = start; next && next.start < end; next = sections[++section]) {
      outline.push([next.start - at, next.end - next.start, next.level, next.anchor]);
      at = next.start;
    }
    const firstList = list;
    while ((linkLists[list]?.[0] ?? end) < end) list++;
    const layout = JSON.stringify([outline, linkLists.slice(firstList, list)]);
    parts.push({ start, data: deflate(Buffer.from(`${layout}\n${text.slice(start, end)}`)) });
    start = end;
  }
  return { url, title, metadata: JSON.stringify(metadata), parts };
}

export function unpackPart({ start, data }: PartRow): Part {
  const bytes = inflateRawSync(data);
  const split = bytes.indexOf(10);
  const [outline, linkLists]: [PackedSection[], Part["linkLists"]] = JSON.parse(bytes.toString("utf8", 0, split));
  let at = start;
  const sections = outline.map(([gap, chars, level, anchor]): Section => {
    at += gap;
    return { start: at, end: at + chars, level, anchor };
  });
  return { start, text: bytes.toString("utf8", split + 1), sections, linkLists };
}

function unpackHead({ id, url, title, metadata }: HeadRow): DocumentHead {
  return { id, url, title, ...JSON.parse(metadata) };
}

export function putDocuments(siteId: number, documents: { id: number; packed: PackedDocument }[]): Statement[] {
  return [
    {
      // A document that held the URL under another id is replaced as well.
      sql: `DELETE FROM document_parts
            WHERE site_id = ? AND id IN (?, (SELECT id FROM documents WHERE site_id = ? AND url = ?))`,
      rows: documents.map(({ id, packed }) => [siteId, id, siteId, packed.url]),
    },
    {
      sql: upsert("documents", ["site_id", "url"], ["id", "title", "metadata"]),
      rows: documents.map(({ id, packed }) => [siteId, packed.url, id, packed.title, packed.metadata]),
    },
    {
      sql: "INSERT INTO document_parts (site_id, id, start, data) VALUES (?, ?, ?, ?)",
      rows: documents.flatMap(({ id, packed }) => packed.parts.map(({ start, data }) => [siteId, id, start, data])),
      bulky: true,
    },
  ];
}

export function deleteDocuments(siteId: number, ids: number[]): Statement[] {
  const rows = ids.map((id) => [siteId, id]);
  return ["documents", "document_parts"].map((table) => ({
    sql: `DELETE FROM ${table} WHERE site_id = ? AND id = ?`,
    rows,
  }));
}

export async function readHeads(sql: Sql, siteId: number, ids: number[]): Promise<DocumentHead[]> {
  const rows = await sql.all<HeadRow>(
    "SELECT id, url, title, metadata FROM documents WHERE site_id = ? AND id IN (SELECT value FROM json_each(?))",
    siteId,
    JSON.stringify(ids),
  );
  return rows.map(unpackHead);
}

export async function readHeadAt(sql: Sql, siteId: number, url: string): Promise<DocumentHead | undefined> {
  const select = "SELECT id, url, title, metadata FROM documents WHERE site_id = ? AND url = ?";
  return (await sql.all<HeadRow>(select, siteId, url)).map(unpackHead)[0];
}

/** The part that holds this offset of the document's text. */
export async function readPart(sql: Sql, siteId: number, id: number, offset: number): Promise<Part | undefined> {
  const [row] = await sql.all<PartRow>(
    "SELECT start, data FROM document_parts WHERE site_id = ? AND id = ? AND start <= ? ORDER BY start DESC LIMIT 1",
    siteId,
    id,
    offset,
  );
  return row && unpackPart(row);
}

async function withText(sql: Sql, siteId: number, head: DocumentHead): Promise<StoredDocument> {
  const rows = await sql.all<PartRow>(
    "SELECT start, data FROM document_parts WHERE site_id = ? AND id = ? ORDER BY start",
    siteId,
    head.id,
  );
  const parts = rows.map(unpackPart);
  return {
    ...head,
    text: parts.map((part) => part.text).join(""),
    sections: parts.flatMap((part) => part.sections),
    linkLists: parts.flatMap((part) => part.linkLists),
  };
}

export async function readDocuments(sql: Sql, siteId: number, ids: number[]): Promise<StoredDocument[]> {
  return Promise.all((await readHeads(sql, siteId, ids)).map((head) => withText(sql, siteId, head)));
}

/** Every searchable page of the site, in URL order, one in memory at a time. */
export async function* allDocuments(sql: Sql, siteId: number): AsyncGenerator<StoredDocument> {
  for (let after = ""; ; ) {
    const rows = await sql.all<HeadRow>(
      "SELECT id, url, title, metadata FROM documents WHERE site_id = ? AND url > ? ORDER BY url LIMIT 100",
      siteId,
      after,
    );
    if (rows.length === 0) return;
    for (const row of rows) {
      yield await withText(sql, siteId, unpackHead(row));
      after = row.url;
    }
  }
}
