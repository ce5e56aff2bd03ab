import { type Part, readPart } from "../store/documents.js";
import type { Sql } from "../store/sql.js";
import type { IndexedSite } from "./matcher.js";
import { Recent } from "./recent.js";

const ROOM_BYTES = 16 * 2 ** 20;
const PARTS_PER_PAGE = 4;
/** Roughly what V8 needs to hold a part without its text, and a section or link list. */
const PART_BYTES = 400;
const SECTION_BYTES = 120;

const bytesOf = ({ text, sections, linkLists }: Part): number =>
  PART_BYTES + text.length * 2 + (sections.length + linkLists.length) * SECTION_BYTES;

/** The text that snippets are cut from. While a visitor types, one keystroke after another shows the same pages. */
export class Texts {
  readonly #sql: Sql;
  readonly #parts = new Recent<Part[]>(ROOM_BYTES, (parts) => parts.reduce((sum, part) => sum + bytesOf(part), 0));

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  forget(siteId: number): void {
    this.#parts.forget(`${siteId} `);
  }

  /** The part that holds this offset of the page's text, as of the site's version or later. */
  async partAt(site: IndexedSite, id: number, offset: number): Promise<Part | undefined> {
    const key = `${site.id} ${site.epoch} ${id}`;
    const known = this.#parts.get(key) ?? [];
    const held = known.find(({ start, text }) => start <= offset && offset < start + text.length);
    if (held) return held;
    const part = await readPart(this.#sql, site.id, id, offset);
    if (part) this.#parts.set(key, [part, ...known.slice(0, PARTS_PER_PAGE - 1)]);
    return part;
  }
}
