import { UsageError } from "../errors.js";
import { LIMITS } from "../limits.js";
import { tidy } from "./attributes.js";
import { dateRange } from "./filters.js";
import type { Filters, SearchRequest } from "./types.js";

function isTexts(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((each) => typeof each === "string" && each.length <= LIMITS.queryChars);
}

const isRange = (date: string): boolean => date.includes("..");

/** A filter with no value is none. */
function checkFilters(given: unknown): Filters {
  const shape = 'filters: give a list of values for each name, such as { type: ["pdf"] }';
  if (typeof given !== "object" || given === null || Array.isArray(given)) throw new UsageError(shape);
  const filters = Object.entries(given).flatMap(([name, value]): [string, string[]][] => {
    const values = [value ?? []].flat();
    if (!isTexts(values)) throw new UsageError(shape);
    const kept = values.map(tidy).filter(Boolean);
    if (name === "date") for (const each of kept) dateRange(each.replace(/^-/, ""));
    return kept.length > 0 ? [[name, kept]] : [];
  });
  if (filters.flatMap(([, values]) => values).length > LIMITS.filterValues) {
    throw new UsageError(`filters: there are too many values; the limit is ${LIMITS.filterValues}`);
  }
  // Each name is counted apart, and each range is dozens of keys.
  if (filters.length > LIMITS.filterNames) {
    throw new UsageError(`filters: there are too many names; the limit is ${LIMITS.filterNames}`);
  }
  if (filters.some(([name, values]) => name === "date" && values.filter(isRange).length > LIMITS.dateRanges)) {
    throw new UsageError(`filters: there are too many ranges of dates; the limit is ${LIMITS.dateRanges}`);
  }
  return Object.fromEntries(filters);
}

/** Any string up to the length limit is a valid query. */
export function checkRequest(request: SearchRequest): Required<SearchRequest> {
  const { query, limit = 10, offset = 0, filters = {}, facets = [], sort = "relevance", browse = false } = request;
  if (typeof query !== "string") throw new UsageError("query: give a string");
  if (query.length > LIMITS.queryChars) {
    throw new UsageError(`query: ${query.length} characters is too long; the limit is ${LIMITS.queryChars}`);
  }
  if (!Number.isInteger(limit) || limit < 0 || limit > LIMITS.hits) {
    throw new UsageError(`limit: give a whole number from 0 to ${LIMITS.hits}`);
  }
  if (!Number.isSafeInteger(offset) || offset < 0) throw new UsageError("offset: give a whole number, 0 or more");
  if (!isTexts(facets) || facets.length > LIMITS.filterValues) {
    throw new UsageError(`facets: give a list of up to ${LIMITS.filterValues} names, such as ["section"]`);
  }
  if (sort !== "relevance" && sort !== "date") throw new UsageError("sort: give relevance or date");
  return { query, limit, offset, filters: checkFilters(filters), facets, sort, browse };
}
