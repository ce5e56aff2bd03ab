import { UsageError } from "../errors.js";
import { DATE_LEVELS, FOLDER } from "./attributes.js";
import { all, any, without } from "./clauses.js";
import type { Clause } from "./engine.js";
import { attributeKey, NO_PAGE_KEY } from "./keys.js";
import type { Filters, SearchSite } from "./types.js";

const DATE = /^\d{4}(?:-(?:0[1-9]|1[0-2])(?:-(?:0[1-9]|[12]\d|3[01]))?)?$/;
const FIRST_DAY = "0000-01-01";
const LAST_DAY = "9999-12-31";

const firstDayOf = (start: string): string => start + FIRST_DAY.slice(start.length);
const lastDayOf = (start: string): string => start + LAST_DAY.slice(start.length);

/** Reads `NAME:VALUE`, as a command line or a URL gives filters. */
export function parseFilters(texts: readonly string[]): Filters {
  const filters = new Map<string, string[]>();
  for (const text of texts) {
    const [, name, value] = /^([^:]*):(.*)$/s.exec(text)?.map((part) => part.trim()) ?? [];
    if (!name || !value)
      throw new UsageError(`filter: write NAME:VALUE, such as type:pdf, not ${JSON.stringify(text)}`);
    filters.set(name, [...(filters.get(name) ?? []), value]);
  }
  return Object.fromEntries(filters);
}

export function dateRange(text: string): [from: string, to: string] {
  const ends = text.split("..").map((end) => end.trim());
  const [from = "", to = from] = ends;
  if (ends.length > 2 || from + to === "" || !ends.every((end) => end === "" || DATE.test(end))) {
    throw new UsageError(
      `filter: a date is written 2024, 2024-06, 2024-06-30 or 2024-01..2024-06, not ${JSON.stringify(text)}`,
    );
  }
  return [firstDayOf(from), lastDayOf(to)];
}

/** The fewest beginnings of dates that cover the range. */
function datesCovering(from: string, to: string, start = ""): string[] {
  if (lastDayOf(start) < from || firstDayOf(start) > to) return [];
  if (start !== "" && firstDayOf(start) >= from && lastDayOf(start) <= to) return [start];
  const chars = DATE_LEVELS.find((level) => level > start.length) as number;
  const longer = Array.from({ length: chars <= 4 ? 10 : Number(LAST_DAY.slice(chars - 2, chars)) }, (_, index) =>
    chars <= 4 ? start + index : `${start}-${String(index + 1).padStart(2, "0")}`,
  );
  return longer.flatMap((each) => datesCovering(from, to, each));
}

function clausesFor(name: string, value: string, { folder = "/" }: SearchSite): Clause[] {
  if (name === "date") return datesCovering(...dateRange(value)).map((start) => attributeKey(name, start));
  const own = attributeKey(name, value);
  if (name !== "section") return [own];
  const below = attributeKey(FOLDER, `${folder}${value}/`);
  if (folder === "/") return [own, below];
  return [own, below, without(attributeKey(FOLDER, `/${value}/`), [attributeKey(FOLDER, folder)])];
}

/** As at Algolia, a backslash lets a value begin with a minus sign. */
function bySign(values: string[]): { wanted: string[]; unwanted: string[] } {
  return {
    wanted: values.filter((value) => !value.startsWith("-")).map((value) => value.replace(/^\\(?=[-\\])/, "")),
    unwanted: values.filter((value) => value.startsWith("-")).map((value) => value.slice(1)),
  };
}

/** The clause, narrowed to the site's pages that pass every filter but the one named by `except`. */
export function filtered(match: Clause, filters: Filters, site: SearchSite, except?: string): Clause {
  const required = [match];
  const refused: Clause[] = [];
  for (const [name, values] of Object.entries(filters)) {
    if (name === except) continue;
    const { wanted, unwanted } = bySign(values);
    if (name === "site") {
      if (unwanted.includes(site.name) || (wanted.length > 0 && !wanted.includes(site.name))) return NO_PAGE_KEY;
      continue;
    }
    const ways = wanted.flatMap((value) => clausesFor(name, value, site));
    if (wanted.length > 0) required.push(ways.length > 0 ? any(ways) : NO_PAGE_KEY);
    refused.push(...unwanted.flatMap((value) => clausesFor(name, value, site)));
  }
  return without(all(required), refused);
}
