import { UsageError } from "../errors.js";
import { LIMITS } from "../limits.js";

const UNRESERVED = /[\w.~-]/;

/** RFC 3986 §6.2.2: escapes are upper case, and unreserved characters are not escaped. */
function normalizeEscapes(url: string): string {
  return url.replace(/%[0-9a-f]{2}/gi, (escaped) => {
    const character = String.fromCharCode(Number.parseInt(escaped.slice(1), 16));
    return UNRESERVED.test(character) ? character : escaped.toUpperCase();
  });
}

/** The one spelling under which a URL is stored, without fragment or credentials. Null unless it is http or https. */
export function normalizeUrl(href: string, base?: string): string | null {
  const url = URL.parse(href, base);
  if (url?.protocol !== "http:" && url?.protocol !== "https:") return null;
  const rest = url.pathname + url.search;
  return url.origin + (rest.includes("%") ? normalizeEscapes(rest) : rest);
}

/** Of a normalised URL. */
export function originOf(url: string): string {
  return url.slice(0, url.indexOf("/", 8));
}

/** Path and query of a normalised URL. */
export function pathOf(url: string): string {
  return url.slice(url.indexOf("/", 8));
}

export function withoutQuery(url: string): string {
  const query = url.indexOf("?");
  return query < 0 ? url : url.slice(0, query);
}

/** A URL as a person types it. Without a scheme it is https, or http on this machine and for bare IP addresses. */
export function parseTypedUrl(typed: string, field: string): string {
  const text = typed.trim();
  const hasScheme = /^[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))/i.test(text);
  const plain = /^(?:localhost|\d+\.\d+\.\d+\.\d+|\[[0-9a-f:]+\])(?:[:/]|$)/i.test(text);
  const looksLikeHost = plain || /^[^\s/.:][^\s/]*[.:][^\s/.]+(?:[/?#]|$)/.test(text);
  const url = hasScheme || looksLikeHost ? URL.parse(hasScheme ? text : `http${plain ? "" : "s"}://${text}`) : null;
  if (url?.username || url?.password) {
    throw new UsageError(`${field}: leave the user name and password out of the URL, where they would be logged.`);
  }
  const normal = url && normalizeUrl(url.href);
  if (!normal) {
    throw new UsageError(
      `${field}: ${JSON.stringify(typed)} is not a web address. Write it like https://example.com/docs/.`,
    );
  }
  if (normal.length > LIMITS.urlChars) {
    throw new UsageError(`${field}: the URL is longer than ${LIMITS.urlChars} characters. Use a shorter one.`);
  }
  return normal;
}

/** Whether a redirect to this URL is most likely a demand to sign in. */
export function looksLikeSignIn(url: string): boolean {
  return /[/._:=-](?:log-?[io]n|sign[-_]?in|sso|saml2?|oauth2?|authorize|userlogin)(?:[/.?&]|$)/i.test(url);
}
