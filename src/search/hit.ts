import type { DocumentHead, Part } from "../store/documents.js";
import { fieldsOf } from "./attributes.js";
import type { Place } from "./evidence.js";
import type { Lexicon } from "./lexicon.js";
import type { IndexedSite } from "./matcher.js";
import { highlightsIn, makeSnippet, type Snippet, type Wanted } from "./snippet.js";
import type { Texts } from "./texts.js";
import type { Hit } from "./types.js";

const HEADING_CHARS = 200;

/** The heading that opens a page only repeats its title, and is no section to link to. */
function sectionAt(part: Part | undefined, offset: number): Hit["section"] {
  const section = part?.sections.find(({ start }) => start === offset);
  if (!part || !section || (section.level === 1 && part.start === 0 && section === part.sections[0])) return null;
  const written = part.text.slice(section.start - part.start, section.end - part.start);
  // The top of a PDF's page is named only here, so that its name is no word of the text.
  const heading = written || (section.anchor ?? "").replace("page=", "Page ");
  return { heading: heading.slice(0, HEADING_CHARS).toWellFormed(), anchor: section.anchor };
}

/** Shows a page by the first of its places that bears the digest out; failing that, by its description or opening. */
export async function presentHit(
  texts: Texts,
  site: IndexedSite,
  head: DocumentHead,
  places: Place[],
  wanted: Wanted,
  lexicon: Lexicon,
): Promise<Hit> {
  const { id, url, title, description, date, image } = head;
  const hitOf = (snippet: Snippet, section: Hit["section"]): Hit => ({
    site: site.name,
    url,
    title,
    ...snippet,
    section,
    titleHighlights: highlightsIn(title, wanted, lexicon),
    ...(section && { headingHighlights: highlightsIn(section.heading, wanted, lexicon) }),
    fields: fieldsOf(head, site.folder ?? "/"),
    ...(date && { date }),
    ...(image && { image }),
  });
  const partAt = (offset: number) => texts.partAt(site, id, offset);

  for (const { offset, section } of places) {
    let held = await partAt(offset);
    let snippet = held && makeSnippet(held.text, offset - held.start, wanted, lexicon);
    if (held && snippet?.highlights.length === 0) {
      // The passage may run on into the next part.
      held = await partAt(held.start + held.text.length);
      snippet = held && held.start > offset ? makeSnippet(held.text, 0, wanted, lexicon) : undefined;
    }
    if (snippet?.highlights.length) {
      return hitOf(snippet, section < 0 ? null : sectionAt(await partAt(section), section));
    }
  }
  const described = makeSnippet(description, 0, wanted, lexicon);
  const first = await partAt(0);
  const opening = makeSnippet(first?.text ?? "", 0, wanted, lexicon);
  const plain = description !== "" && opening.highlights.length === 0;
  // A hit in a PDF always says which page to open.
  const top = sectionAt(first, 0);
  return hitOf(
    plain || described.highlights.length > 0 ? described : opening,
    top?.anchor?.startsWith("page=") ? top : null,
  );
}
