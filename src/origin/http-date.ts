const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const WEEKDAY = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)";
const MONTH = `(?<month>${MONTHS.join("|")})`;
const TIME = "(?<hour>[01]\\d|2[0-3]):(?<minute>[0-5]\\d):(?<second>[0-5]\\d|60)";

/** RFC 9110 section 5.6.7. `Date.parse` will not do: it reads asctime as local time, and "0" as a date. */
const IMF_FIXDATE = new RegExp(`^${WEEKDAY}, (?<day>\\d\\d) ${MONTH} (?<year>[1-9]\\d{3}) ${TIME} GMT$`);
const RFC_850 = new RegExp(
  `^(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day, (?<day>\\d\\d)-${MONTH}-(?<year>\\d\\d) ${TIME} GMT$`,
);
const ASCTIME = new RegExp(`^${WEEKDAY} ${MONTH} (?<day>[ \\d]\\d) ${TIME} (?<year>[1-9]\\d{3})$`);

/** Milliseconds since the epoch, or undefined for anything that is not an HTTP date. */
export function parseHttpDate(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const parts = (IMF_FIXDATE.exec(text) ?? RFC_850.exec(text) ?? ASCTIME.exec(text))?.groups;
  if (!parts) return undefined;
  const year = fullYear(Number(parts.year));
  const month = MONTHS.indexOf(parts.month ?? "");
  const day = Number(parts.day);
  if (day === 0 || Date.UTC(year, month, day) >= Date.UTC(year, month + 1, 1)) return undefined;
  return Date.UTC(year, month, day, Number(parts.hour), Number(parts.minute), Number(parts.second));
}

/** A two-digit year is the latest one that is at most 50 years ahead. */
function fullYear(year: number): number {
  if (year >= 100) return year;
  const latest = new Date().getUTCFullYear() + 50;
  return latest - ((latest - year) % 100);
}

export function formatHttpDate(ms: number): string {
  return new Date(ms).toUTCString();
}
