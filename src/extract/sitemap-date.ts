export interface Lastmod {
  /** Milliseconds since the epoch. */
  lastmod: number | null;
  /** No time of day was given, so a second edit on that day would not show. */
  dateOnly: boolean;
}

const UNKNOWN: Lastmod = { lastmod: null, dateOnly: false };
const LONGEST_CHARS = 64;
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/** Hours from UTC, RFC 5322 section 4.3. */
const ZONES: Record<string, number> = { est: -5, edt: -4, cst: -6, cdt: -5, mst: -7, mdt: -6, pst: -8, pdt: -7 };

const TIME = String.raw`(?<hour>[01]?\d|2[0-3]):(?<minute>[0-5]\d)(?::(?<second>[0-5]\d|60)(?<fraction>\.\d+)?)?`;
const ZONE = String.raw`\s*(?:z|utc?|gmt|(?<zone>[ecmp][sd]t))?(?:(?<sign>[+-])(?<hours>\d\d):?(?<minutes>\d\d)?)?`;
const REST = String.raw`(?:(?:t|\s+)${TIME})?(?<offset>${ZONE})$`;
const W3C = new RegExp(String.raw`^(?<year>[1-9]\d{3})(?:[-/](?<month>\d\d?)(?:[-/](?<day>\d\d?))?)?${REST}`);
const RFC_822 = new RegExp(
  String.raw`^(?:[a-z]+,?\s*)?(?<day>\d\d?)\s+(?<name>[a-z]{3})[a-z]*\s+(?<year>[1-9]\d{3}|\d\d)${REST}`,
);

/** A W3C date, in UTC unless it says, or an RFC 822 one. `Date.parse` would use the local zone, and guess at 01/02/2024. */
export function parseLastmod(text: string): Lastmod {
  const written = text.trim().toLowerCase();
  const parts = written.length <= LONGEST_CHARS && (W3C.exec(written) ?? RFC_822.exec(written))?.groups;
  if (!parts) return UNKNOWN;
  // RFC 822 requires a zone, and a feed that leaves it out is writing some local time.
  if (parts.name && parts.hour && parts.offset?.trim() === "") return UNKNOWN;
  const number = (name: string, absent = 0) => Number(parts[name] ?? absent);
  const year = number("year") + (number("year") < 50 ? 2000 : number("year") < 100 ? 1900 : 0);
  const month = parts.name ? MONTHS.indexOf(parts.name) : number("month", 1) - 1;
  const midnight = Date.UTC(year, month, number("day", 1));
  if (new Date(midnight).getUTCMonth() !== month) return UNKNOWN;
  const offset = (parts.sign === "-" ? -1 : 1) * (number("hours") * 60 + number("minutes"));
  const minutes = (number("hour") - (ZONES[parts.zone ?? ""] ?? 0)) * 60 + number("minute") - offset;
  const seconds = minutes * 60 + number("second") + number("fraction");
  return { lastmod: midnight + Math.round(seconds * 1000), dateOnly: parts.hour === undefined };
}
