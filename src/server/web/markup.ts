import { html } from "hono/html";
import type { View } from "../../web/view/tree.js";

const VOID_ELEMENTS = new Set(["input", "link", "meta"]);

/** A view as HTML or XML. Every text and attribute value is escaped; names come from the code alone. */
export function markupOf(view: View): string {
  if (!view) return "";
  if (typeof view === "string") return String(html`${view}`);
  if (Array.isArray(view)) return view.map(markupOf).join("");
  if ("node" in view) throw new TypeError("Only a browser can show a DOM node.");
  const attributes = Object.entries(view.attributes).map(([name, value]) => ` ${name}="${markupOf(value)}"`);
  const start = `<${view.name}${attributes.join("")}>`;
  return VOID_ELEMENTS.has(view.name) ? start : `${start}${markupOf(view.children)}</${view.name}>`;
}
