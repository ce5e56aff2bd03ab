import { formatHttpDate, parseHttpDate } from "../fetch/http-date.js";
import type { ResponseHeaders } from "../fetch/types.js";
import type { Validators } from "./record.js";

/** Apache appends the content coding to an ETag, and then does not recognise the result. */
const CODING_SUFFIX = /-(?:gzip|br|deflate)"$/;

/** The validators of a 200. */
export function validatorsOf(headers: ResponseHeaders): Validators {
  const etag = headers.etag || null;
  const modifiedMs = parseHttpDate(headers["last-modified"]);
  if (modifiedMs === undefined) return { etag, lastModified: null, modifiedSince: null };
  const lastModified = headers["last-modified"] ?? null;
  const dateMs = parseHttpDate(headers.date);
  if (dateMs === undefined || dateMs - modifiedMs >= 1000) return { etag, lastModified, modifiedSince: null };
  // RFC 9110 §8.8.2.2: another edit may follow within this second under the same date,
  // and under the same ETag if that is made from the date: nginx's always, Apache's where file times are whole seconds.
  const seconds = modifiedMs / 1000;
  const spellings = [seconds, seconds.toString(16), (seconds * 1e3).toString(16), (seconds * 1e6).toString(16)];
  const madeFromDate = etag !== null && new RegExp(`["-](?:${spellings.join("|")})[-"]`).test(etag);
  return { etag: madeFromDate ? null : etag, lastModified, modifiedSince: formatHttpDate(dateMs - 1000) };
}

/** A 304 replaces the validators that it carries and leaves the others. */
export function refreshedValidators(stored: Validators, headers: ResponseHeaders): Validators {
  const etag = headers.etag || stored.etag;
  const sent = headers["last-modified"];
  const fresh = sent === stored.lastModified && !stored.modifiedSince ? null : validatorsOf(headers);
  const { lastModified, modifiedSince } = fresh?.lastModified ? fresh : stored;
  return { etag, lastModified, modifiedSince };
}

/** Null when there is nothing to ask with. */
export function conditionalHeaders({ etag, lastModified, modifiedSince }: Validators): Record<string, string> | null {
  if (!etag && !lastModified) return null;
  const headers: Record<string, string> = {};
  if (etag) headers["if-none-match"] = CODING_SUFFIX.test(etag) ? `${etag}, ${etag.replace(CODING_SUFFIX, '"')}` : etag;
  if (lastModified) headers["if-modified-since"] = modifiedSince ?? lastModified;
  return headers;
}

/** Why a 304 does not show that our copy is current, or null if it does. */
export function doubtAbout304(
  stored: Validators & { robotsHeader: string | null },
  headers: ResponseHeaders,
): string | null {
  if ((headers["x-robots-tag"] ?? stored.robotsHeader) !== stored.robotsHeader) return "its X-Robots-Tag changed";
  const sent = headers["last-modified"];
  if (sent === undefined || stored.lastModified === null || sent === stored.lastModified) return null;
  const wentBack = (parseHttpDate(sent) ?? Infinity) < (parseHttpDate(stored.lastModified) ?? 0);
  return wentBack ? "its Last-Modified went back, as after a rollback" : null;
}

/** Validators of the kinds that we would send, which no honest server can match. */
export function impossibleValidators({ etag, lastModified }: Validators): Record<string, string> {
  return {
    ...(etag && { "if-none-match": '"freshdex-probe"' }),
    ...(lastModified && { "if-modified-since": "Mon, 01 Jan 1990 00:00:00 GMT" }),
  };
}
