import { type DocumentHead, type Part, readPart } from "../store/documents.js";
import type { Sql } from "../store/sql.js";
import type { Place } from "./evidence.js";
import { lexiconFor } from "./lexicon.js";
import { makeSnippet, type Wanted } from "./snippet.js";
import { stemmingOf } from "./stemmers.js";
import type { Hit, SearchSite } from "./types.js";

const HEADING_CHARS = 200;

/** The heading that opens a page only repeats its title, and is no section to link to. */
function sectionAt(part: Part | undefined, offset: number): Hit["section"] {
  const section = part?.sections.find(({ start }) => start === offset);
  if (!part || !section || (section.level === 1 && part.start === 0 && section === part.sections[0])) return null;
  const heading = part.text.slice(section.start - part.start, section.end - part.start);
  return { heading: heading.slice(0, HEADING_CHARS).toWellFormed(), anchor: section.anchor };
}

/** Shows a page by the first of its places that bears the digest out; failing that, by its description or opening. */
export async function presentHit(
  sql: Sql,
  site: SearchSite,
  { id, url, title, description, language }: DocumentHead,
  places: Place[],
  wanted: Wanted,
): Promise<Hit> {
  const lexicon = lexiconFor(stemmingOf(language));
  const page = { site: site.name, url, title };
  let part: Part | undefined;
  const partAt = async (offset: number) => {
    if (!part || offset < part.start || offset >= part.start + part.text.length) {
      part = await readPart(sql, site.id, id, offset);
    }
    return part;
  };

  for (const { offset, section } of places) {
    let held = await partAt(offset);
    let snippet = held && makeSnippet(held.text, offset - held.start, wanted, lexicon);
    if (held && snippet?.highlights.length === 0) {
      // The passage may run on into the next part.
      held = await partAt(held.start + held.text.length);
      snippet = held && held.start > offset ? makeSnippet(held.text, 0, wanted, lexicon) : undefined;
    }
    if (snippet?.highlights.length) {
      return { ...page, ...snippet, section: section < 0 ? null : sectionAt(await partAt(section), section) };
    }
  }
  const described = makeSnippet(description, 0, wanted, lexicon);
  const opening = makeSnippet((await partAt(0))?.text ?? "", 0, wanted, lexicon);
  const plain = description !== "" && opening.highlights.length === 0;
  return { ...page, ...(plain || described.highlights.length > 0 ? described : opening), section: null };
}
