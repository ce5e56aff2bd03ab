// The page cache: each page as it was fetched, so that it can be extracted again without a request.
import type { ResponseHeaders } from "../fetch/types.js";
import { type Sql, type Statement, upsert } from "./sql.js";

export interface Body {
  /** The few headers that bear on how the body is read. */
  headers: ResponseHeaders;
  /** The hash of each block of its text. */
  blocks: Int32Array;
  compressed: Uint8Array;
}

/** The copy that we serve, or the new version that waits beside it. */
export type Slot = "copy" | "staged";

/** A null body empties the slot. */
export interface BodyWrite {
  id: number;
  slot: Slot;
  body: Body | null;
}

const WHERE = "WHERE site_id = ? AND id = ? AND staged = ?";

function toHashes(bytes: Uint8Array): Int32Array {
  return new Int32Array(new Uint8Array(bytes).buffer);
}

export function writeBodies(siteId: number, writes: readonly BodyWrite[]): Statement[] {
  const put: Statement = {
    sql: upsert("bodies", ["site_id", "id", "staged"], ["headers", "blocks", "body"]),
    rows: [],
    bulky: true,
  };
  const erase: Statement = { sql: `DELETE FROM bodies ${WHERE}`, rows: [] };
  for (const { id, slot, body } of writes) {
    const key = [siteId, id, Number(slot === "staged")];
    if (!body) erase.rows.push(key);
    else
      put.rows.push([
        ...key,
        JSON.stringify(body.headers),
        new Uint8Array(body.blocks.buffer.slice(0)),
        body.compressed,
      ]);
  }
  return [erase, put];
}

export async function readBody(sql: Pick<Sql, "all">, siteId: number, id: number, slot: Slot): Promise<Body | null> {
  const [row] = await sql.all<{ headers: string; blocks: Uint8Array; body: Uint8Array }>(
    `SELECT headers, blocks, body FROM bodies ${WHERE}`,
    siteId,
    id,
    Number(slot === "staged"),
  );
  return row ? { headers: JSON.parse(row.headers), blocks: toHashes(row.blocks), compressed: row.body } : null;
}

export async function readBlocks(sql: Pick<Sql, "all">, siteId: number, id: number, slot: Slot): Promise<Int32Array> {
  const [row] = await sql.all<{ blocks: Uint8Array }>(
    `SELECT blocks FROM bodies ${WHERE}`,
    siteId,
    id,
    Number(slot === "staged"),
  );
  return row ? toHashes(row.blocks) : new Int32Array();
}
