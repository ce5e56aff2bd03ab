import type { Hit } from "../../search/types.js";
import { h, icon, type View } from "./tree.js";

/** `url` if it is safe to link to or load: a plug-in can put any scheme in the index. */
export function webUrl(url = ""): string | undefined {
  return /^https?:\/\//i.test(url) ? url : undefined;
}

/** Where a hit leads. encodeURI leaves the `=` of a PDF's `page=3` as viewers need it. */
export function targetOf({ url, section }: Hit): string | undefined {
  return webUrl(section?.anchor ? `${url}#${encodeURI(section.anchor.toWellFormed())}` : url);
}

function marked(text: string, ranges: [number, number][] = []): View {
  let shown = 0;
  const parts = ranges.map(([start, end]) => {
    const before = text.slice(shown, start);
    shown = end;
    return [before, h("mark.mark", {}, text.slice(start, end))];
  });
  return [parts, text.slice(shown)];
}

function readablePath(url: string): string {
  const path = url.replace(/^https?:\/\/(www\.)?|\/(index\.html?)?$/g, "").replaceAll("/", " › ");
  try {
    return decodeURI(path);
  } catch {
    return path;
  }
}

/** A snippet from the top of a section or page starts with the words that already stand above it. */
function snippetBelow(above: string, { snippet, highlights }: Hit): View {
  // Before a small letter they may be the subject of a sentence.
  const repeats = `${snippet} `.startsWith(`${above} `) && !/\p{Ll}/u.test(snippet.charAt(above.length + 1));
  const skipped = repeats ? above.length + 1 : 0;
  const ranges = highlights.flatMap(([start, end]): [number, number][] =>
    end > skipped ? [[Math.max(start - skipped, 0), end - skipped]] : [],
  );
  return snippet.length > skipped && marked(snippet.slice(skipped), ranges);
}

/** What can be shown of a hit, by the names that a template uses. */
export function fieldsOf(hit: Hit, language: string): Record<string, View> {
  const { url, title, section, date } = hit;
  const heading = section?.heading === title ? undefined : section?.heading;
  return {
    ...Object.fromEntries(Object.entries(hit.fields ?? {}).map(([name, values]) => [name, values.join(", ")])),
    url,
    site: hit.site,
    path: readablePath(url),
    title: title ? marked(title, hit.titleHighlights) : url,
    heading: heading && marked(heading, hit.headingHighlights),
    snippet: snippetBelow(heading || title, hit),
    date: date && new Date(date).toLocaleDateString(language, { dateStyle: "medium", timeZone: "UTC" }),
  };
}

/** The inside of a hit's link. */
export function hitContent(hit: Hit, language: string): View {
  const { title, heading, snippet, path, date } = fieldsOf(hit, language);
  const type = hit.fields?.type?.find((value) => value !== "html");
  return [
    icon(heading ? "section" : "page"),
    h("div.title", {}, type && h("span.badge", {}, type), h("bdi", {}, title)),
    heading && h("div.heading", {}, h("bdi", {}, heading)),
    h("div.path", {}, h("bdi", {}, path), date && h("span.date", {}, date)),
    snippet && h("div.snippet", { dir: "auto" }, snippet),
  ];
}
