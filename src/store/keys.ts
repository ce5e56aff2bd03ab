import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { type Sql, statement } from "./sql.js";

export type KeyUse = "admin" | "search" | "notify";

/** The admin token belongs to no site, and is stored under site 0. */
export async function findKey(sql: Sql, use: KeyUse, siteId: number): Promise<string | undefined> {
  const [row] = await sql.all<{ secret: string }>("SELECT secret FROM keys WHERE use = ? AND site_id = ?", use, siteId);
  return row?.secret;
}

/** The key, made on first use, or anew when `renew` is set. */
export async function ensureKey(sql: Sql, use: KeyUse, siteId: number, renew = false): Promise<string> {
  const found = renew ? undefined : await findKey(sql, use, siteId);
  if (found) return found;
  await sql.write([
    statement(
      `INSERT INTO keys (use, site_id, secret) VALUES (?, ?, ?)
       ON CONFLICT (use, site_id) DO ${renew ? "UPDATE SET secret = excluded.secret" : "NOTHING"}`,
      use,
      siteId,
      `${use}-${randomBytes(20).toString("hex")}`,
    ),
  ]);
  return ensureKey(sql, use, siteId);
}

export function isSameKey(offered: string, secret: string | undefined): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return Boolean(secret) && timingSafeEqual(digest(offered), digest(secret ?? ""));
}
