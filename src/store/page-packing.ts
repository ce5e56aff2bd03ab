// SQLite appends a row to the table's last page, or starts a new page if it does not fit. With rows of a few kilobytes,
// taken as they come, a sixth of each page stays empty.
import type { SqlValue } from "./sql.js";

export const PAGE_BYTES = 16_384;
const PAGE_ROOM = PAGE_BYTES - 8;
/** A cell's pointer, length and rowid, and the most that a value's type and a number take. */
const CELL_BYTES = 9;
const VALUE_BYTES = 4;
const ROWS_AT_ONCE = 500;
/** File format §1.6: what a row that is larger than a page keeps on its own page, at least and at most. */
const LEAST_LOCAL = Math.floor(((PAGE_BYTES - 12) * 32) / 255) - 23;
const MOST_LOCAL = PAGE_BYTES - 35;

function bytesOnPage(row: readonly SqlValue[]): number {
  let bytes = 0;
  for (const value of row) bytes += VALUE_BYTES + (typeof value === "number" ? 0 : (value?.length ?? 0));
  if (bytes <= MOST_LOCAL) return CELL_BYTES + bytes;
  const rest = LEAST_LOCAL + ((bytes - LEAST_LOCAL) % (PAGE_BYTES - 4));
  return CELL_BYTES + (rest <= MOST_LOCAL ? rest : LEAST_LOCAL);
}

function pack(rows: readonly SqlValue[][]): SqlValue[][] {
  const waiting = rows.map((row) => ({ row, bytes: bytesOnPage(row) })).sort((a, b) => a.bytes - b.bytes);
  const ordered: SqlValue[][] = [];
  for (let room = PAGE_ROOM; waiting.length > 0; ) {
    if (room < (waiting[0]?.bytes ?? 0)) room = PAGE_ROOM;
    const fitting = waiting.findLastIndex(({ bytes }) => bytes <= room);
    for (const { row, bytes } of waiting.splice(fitting, 1)) {
      ordered.push(row);
      room -= bytes;
    }
  }
  return ordered;
}

/** The rows in an order that fills pages: each next one is the largest nearby that still fits. */
export function* inPackingOrder(rows: readonly SqlValue[][]): Iterable<SqlValue[]> {
  for (let from = 0; from < rows.length; from += ROWS_AT_ONCE) yield* pack(rows.slice(from, from + ROWS_AT_ONCE));
}
