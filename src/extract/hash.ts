import { hash } from "node:crypto";
import type { Content } from "./types.js";

/** 96 bits, as text. */
export function digest(text: string): string {
  return hash("sha1", text, "base64").slice(0, 16);
}

/** FNV-1a. Short, because a collision costs no page: at worst a block is mistaken for another. */
export function shortHash(text: string): number {
  let value = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) value = Math.imul(value ^ text.charCodeAt(at), 0x01000193);
  return value >>> 0;
}

/**
 * Equal for two pages in which a visitor would find the same. Anchors are left out: frameworks make ids up afresh
 * for every response.
 */
export function fingerprint(metadata: Omit<Content, "blocks">, text: string): string {
  const { title, description, language, date, image, fields, boost } = metadata;
  return digest(JSON.stringify([title, description, language, date, image, fields, boost]) + text);
}
