// A short note of each page's last edit. It holds page text, so it leaves in the transaction that its document does.
import { type PackedDocument, readHeads, unpackPart } from "./documents.js";
import type { Batch } from "./session.js";
import { type Sql, type Statement, upsert } from "./sql.js";

export const EDITS_SCHEMA = `
  CREATE TABLE edits (
    site_id INTEGER NOT NULL,
    id INTEGER NOT NULL,
    at INTEGER NOT NULL,
    note TEXT NOT NULL,
    PRIMARY KEY (site_id, id)
  );
`;

export interface Edit {
  /** The first of the lines that went and came, each cut to where they differ. */
  removed: string[];
  added: string[];
  /** How many more there were. */
  omitted: number;
}

type Version = Pick<PackedDocument, "title" | "parts">;

const KEPT_LINES = 6;
const LINE_CHARS = 240;
const CONTEXT_CHARS = 60;
/** About a megabyte of text. A page that differs in more is not compared: searches share this thread. */
const MOST_PARTS = 128;

/** The lines that `others` lacks, or has fewer of. */
function beyond(lines: readonly string[], others: readonly string[]): string[] {
  const counts = new Map<string, number>();
  for (const line of others) counts.set(line, (counts.get(line) ?? 0) + 1);
  return lines.filter((line) => {
    const count = counts.get(line) ?? 0;
    counts.set(line, count - 1);
    return count <= 0;
  });
}

function excerpt(line: string, counterpart = ""): string {
  if (line.length <= LINE_CHARS) return line;
  let same = 0;
  while (same < line.length && line[same] === counterpart[same]) same++;
  const start = Math.max(0, same - CONTEXT_CHARS);
  const end = start + LINE_CHARS;
  return `${start > 0 ? "…" : ""}${line.slice(start, end)}${end < line.length ? "…" : ""}`.toWellFormed();
}

/** A part that is the same in both versions is never decompressed. */
function linesOf({ title, parts }: Version, other: Version): string[] | null {
  const shared = new Map(other.parts.map(({ start, data }) => [start, data]));
  const own = parts.filter(({ start, data }) => Buffer.compare(data, shared.get(start) ?? Buffer.alloc(0)) !== 0);
  if (own.length > MOST_PARTS) return null;
  return [`Title: ${title}`, ...own.flatMap((part) => unpackPart(part).text.split("\n").filter(Boolean))];
}

function compare(before: Version, after: Version): Edit | null {
  const [old, now] = [linesOf(before, after), linesOf(after, before)];
  if (!old || !now) return null;
  const [went, came] = [beyond(old, now), beyond(now, old)];
  const removed = went.slice(0, KEPT_LINES).map((line, index) => excerpt(line, came[index]));
  const added = came.slice(0, KEPT_LINES).map((line, index) => excerpt(line, went[index]));
  return { removed, added, omitted: went.length + came.length - removed.length - added.length };
}

/** Reads the documents that the batch replaces, so it must resolve before the batch is written. */
export async function noteEdits(
  sql: Sql,
  siteId: number,
  { changes, documents }: Pick<Batch, "changes" | "documents">,
): Promise<Statement[]> {
  const updatedAt = new Map(changes.flatMap(({ id, kind, at }) => (kind === "updated" ? [[id, at]] : [])));
  const erased = changes.flatMap(({ id, kind }) => (kind === "removed" ? [[siteId, id]] : []));
  const incoming = new Map(documents.map(({ id, document }) => [id, document?.packed]));
  const notes: Statement["rows"] = [];
  for (const { id, title } of updatedAt.size > 0 ? await readHeads(sql, siteId, [...updatedAt.keys()]) : []) {
    const after = incoming.get(id);
    const select = "SELECT start, data FROM document_parts WHERE site_id = ? AND id = ? ORDER BY start";
    const edit = after && compare({ title, parts: await sql.all(select, siteId, id) }, after);
    if (edit) notes.push([siteId, id, updatedAt.get(id) ?? 0, JSON.stringify(edit)]);
    else erased.push([siteId, id]);
  }
  return [
    { sql: "DELETE FROM edits WHERE site_id = ? AND id = ?", rows: erased },
    { sql: upsert("edits", ["site_id", "id"], ["at", "note"]), rows: notes },
  ];
}

export async function lastEdit(sql: Sql, siteId: number, id: number): Promise<(Edit & { at: number }) | null> {
  const select = "SELECT at, note FROM edits WHERE site_id = ? AND id = ?";
  const [row] = await sql.all<{ at: number; note: string }>(select, siteId, id);
  return row ? { at: row.at, ...JSON.parse(row.note) } : null;
}
