import { parseTypedUrl } from "../../site/url.js";
import { readHeadAt, readPart } from "../../store/documents.js";
import { lastEdit } from "../../store/edits.js";
import type { Sql } from "../../store/sql.js";
import type { KnownSite } from "../directory.js";
import { explain } from "../explain.js";
import { isoTime, originsOf } from "../status.js";

const SHOWN_CHARS = 50_000;

/** A path stands for that path on the site. */
export function urlOn(site: KnownSite, typed: string): string {
  const text = typed.trim();
  return parseTypedUrl(text.startsWith("/") ? `${originsOf(site)[0] ?? ""}${text}` : text, "url");
}

async function openingOf(sql: Sql, siteId: number, id: number): Promise<{ text: string; truncated: boolean }> {
  for (let text = ""; ; ) {
    const part = await readPart(sql, siteId, id, text.length);
    const more = part?.start === text.length;
    if (!more || text.length >= SHOWN_CHARS) return { text, truncated: more };
    text += part.text;
  }
}

export async function inspect(sql: Sql, site: KnownSite, url: string) {
  const siteId = site.stored?.id ?? 0;
  const explanation = await explain(sql, [site], url);
  const head = await readHeadAt(sql, siteId, url);
  if (!head) return { ...explanation, page: null, edit: null };
  const { id, title, description, language } = head;
  const edit = await lastEdit(sql, siteId, id);
  return {
    ...explanation,
    page: { title, description, language, ...(await openingOf(sql, siteId, id)) },
    edit: edit && { ...edit, at: isoTime(edit.at) },
  };
}
