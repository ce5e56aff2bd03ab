import type { Hit } from "../../search/types.js";
import { fieldsOf, hitContent, webUrl } from "../view/hit.js";
import { type Locale, localeOf } from "../view/strings.js";
import { h, type View } from "../view/tree.js";
import { draw } from "./dom.js";

/** What `freshdex.configure` takes. */
export interface Configuration {
  strings?: Record<string, string>;
  /** The inside of a hit's link. A string is shown as text; nothing leaves the hit as it would be. */
  result?: (hit: Hit) => Node | string | undefined;
}

export const configuration: Configuration = {};

export const script = document.currentScript as HTMLScriptElement;

export interface Options {
  /** The data attributes of the script, and over them those of the element. */
  data: DOMStringMap;
  locale: Locale;
  content(hit: Hit): View;
}

export function listOf(text = ""): string[] {
  return text.split(",").flatMap((item) => item.trim() || []);
}

function fromTemplate(template: HTMLTemplateElement, hit: Hit, language: string): Node {
  const copy = document.importNode(template.content, true);
  const fields = fieldsOf(hit, language);
  for (const slot of copy.querySelectorAll<HTMLElement>("[data-field]")) {
    const value = fields[slot.dataset.field ?? ""];
    const image = webUrl(hit.image);
    if (slot instanceof HTMLImageElement && image) slot.src = image;
    else if (value) draw(slot, value);
    else slot.remove();
  }
  return copy;
}

/** Read afresh on each use, since a single-page application can change its language at any time. */
export function optionsOf(host: HTMLElement): Options {
  const data = { ...script.dataset, ...host.dataset };
  const overrides = Object.entries(data).flatMap(([name, text]) =>
    /^text[A-Z]/.test(name) ? [[name.charAt(4).toLowerCase() + name.slice(5), text]] : [],
  );
  const tag = data.lang ?? host.closest("[lang]")?.getAttribute("lang") ?? "";
  const locale = localeOf(tag, { ...Object.fromEntries(overrides), ...configuration.strings });
  if (data.theme) host.dataset.theme = data.theme;
  const template = document.querySelector<HTMLTemplateElement>("template[data-freshdex-result]");
  return {
    data,
    locale,
    content(hit) {
      const node = configuration.result?.(hit) ?? (template && fromTemplate(template, hit, locale.language));
      if (!node) return hitContent(hit, locale.language);
      return h("div.custom", {}, typeof node === "string" ? node : { node });
    },
  };
}
