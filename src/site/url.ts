import { UsageError } from "../errors.js";
import { LIMITS } from "../limits.js";

const UNRESERVED = /[\w.~-]/;

/** RFC 3986 §6.2.2: escapes are upper case, and unreserved characters are not escaped. */
export function normalizeEscapes(url: string): string {
  return url.replace(/%[0-9a-f]{2}/gi, (escaped) => {
    const character = String.fromCharCode(Number.parseInt(escaped.slice(1), 16));
    return UNRESERVED.test(character) ? character : escaped.toUpperCase();
  });
}

/** Parameters that follow a visitor and never choose the page. A short or numeric `sid` is more likely a story's. */
const TRACKING =
  /^(?:utm_\w+|[gd]clid|[gw]braid|fbclid|msclkid|yclid|twclid|ttclid|igshid|srsltid|mc_[ce]id|_g[al]|_hs\w+|mkt_tok|(?:pk|mtm)_(?:campaign|source|medium|kwd|keyword|content)|phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid)=|^(?:sid|sess(?:ion)?(?:_?id)?)=(?=[^&]*\d)(?:[\w.-]{16,}|(?=.*[a-z])[a-z\d]{6,})$/i;

function dropPairs(url: string, isUnwanted: (pair: string) => boolean): string {
  const path = withoutQuery(url);
  const kept = url
    .slice(path.length + 1)
    .split("&")
    .filter((pair) => pair && !isUnwanted(pair));
  return kept.length > 0 ? `${path}?${kept.join("&")}` : path;
}

/** Without the parameters that the owner has said make no difference. */
export function withoutParameters(url: string | null, names: readonly string[]): string | null {
  if (!url || names.length === 0) return url;
  return dropPairs(url, (pair) => names.includes(pair.split("=", 1)[0] ?? ""));
}

/** The one spelling under which a URL is stored, without fragment, credentials or tracking parameters. Null unless it is http or https. */
export function normalizeUrl(href: string, base?: string): string | null {
  const url = URL.parse(href, base);
  if (url?.protocol !== "http:" && url?.protocol !== "https:") return null;
  const path = url.pathname.includes(";") ? url.pathname.replace(/;jsessionid=[^/;]*/i, "") : url.pathname;
  const rest = url.search ? dropPairs(path + url.search, (pair) => TRACKING.test(pair)) : path;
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
  const looksLikeHost = plain || /^[^\s/.:][^\s/]*[.:][^\s/.:]+(?:[/?#]|$)/.test(text);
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

/** Only a URL with a number in its query or its last two segments can be one of an endless series. */
export function mayBeInSeries(url: string): boolean {
  const path = withoutQuery(url);
  const lastButOne = path.lastIndexOf("/", path.lastIndexOf("/", path.length - 2) - 1);
  return /\d/.test(url.slice(Math.max(lastButOne, url.indexOf("/", 8))));
}
