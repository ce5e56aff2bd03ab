import { isUtf8 } from "node:buffer";
import { parseHttpDate } from "./http-date.js";
import type { ResponseHeaders } from "./types.js";

/** Reads alternating names and values. Values are Latin-1, so that a validator is echoed byte for byte. */
export function readHeaders(raw: Buffer[]): ResponseHeaders {
  const headers: ResponseHeaders = Object.create(null);
  for (let i = 0; i + 1 < raw.length; i += 2) {
    const name = (raw[i] as Buffer).toString("latin1").toLowerCase();
    const bytes = raw[i + 1] as Buffer;
    const value = (name === "location" ? readLocation(bytes) : bytes.toString("latin1")).trim();
    const earlier = headers[name];
    const separator = name === "x-robots-tag" || name === "set-cookie" ? "\n" : ", ";
    headers[name] = earlier === undefined ? value : earlier + separator + value;
  }
  return headers;
}

/** Servers put unescaped file names into Location; the next request must name the same bytes. */
function readLocation(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes
    .toString("latin1")
    .replace(/[\x80-\xff]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** The wait that Retry-After asks for. A date is read against the server's own Date, since clocks differ. */
export function retryAfterMs(headers: ResponseHeaders, nowMs: number): number | undefined {
  const value = headers["retry-after"];
  if (value !== undefined && /^\d+$/.test(value)) return Math.min(Number(value), 2 ** 31) * 1000;
  const until = parseHttpDate(value);
  return until === undefined ? undefined : Math.max(0, until - (parseHttpDate(headers.date) ?? nowMs));
}
