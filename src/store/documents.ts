import { brotliDecompressSync } from "node:zlib";
import { compress } from "../extract/compress.js";
import type { Document } from "../extract/document.js";
import type { Sql, SqlValue, Statement } from "./sql.js";

/** A document as its row's values. Packed in a worker thread, so that the crawl only passes it on. */
export type PackedDocument = SqlValue[];

export interface StoredDocument extends Document {
  id: number;
}

interface Row {
  id: number;
  url: string;
  title: string;
  metadata: string;
  sections: string;
  text: Uint8Array;
}

export function packDocument({ url, title, sections, text, ...metadata }: Document): PackedDocument {
  return [url, title, JSON.stringify(metadata), JSON.stringify(sections), compress(Buffer.from(text))];
}

function unpack({ id, url, title, metadata, sections, text }: Row): StoredDocument {
  return {
    id,
    url,
    title,
    ...JSON.parse(metadata),
    text: brotliDecompressSync(text).toString(),
    sections: JSON.parse(sections),
  };
}

export function putDocuments(siteId: number, documents: { id: number; packed: PackedDocument }[]): Statement[] {
  return [
    {
      sql: `INSERT OR REPLACE INTO documents (site_id, id, url, title, metadata, sections, text)
            VALUES (?, ?, ?, ?, ?, ?, ?)`,
      rows: documents.map(({ id, packed }) => [siteId, id, ...packed]),
    },
  ];
}

export function deleteDocuments(siteId: number, ids: number[]): Statement[] {
  return [{ sql: "DELETE FROM documents WHERE site_id = ? AND id = ?", rows: ids.map((id) => [siteId, id]) }];
}

export async function readDocuments(sql: Sql, siteId: number, ids: number[]): Promise<StoredDocument[]> {
  const rows = await sql.all<Row>(
    "SELECT * FROM documents WHERE site_id = ? AND id IN (SELECT value FROM json_each(?))",
    siteId,
    JSON.stringify(ids),
  );
  return rows.map(unpack);
}

/** Every searchable page of the site, in URL order, a few in memory at a time. */
export async function* allDocuments(sql: Sql, siteId: number): AsyncGenerator<StoredDocument> {
  for (let after = ""; ; ) {
    const rows = await sql.all<Row>(
      "SELECT * FROM documents WHERE site_id = ? AND url > ? ORDER BY url LIMIT 100",
      siteId,
      after,
    );
    if (rows.length === 0) return;
    for (const row of rows) {
      yield unpack(row);
      after = row.url;
    }
  }
}
