import type { AuthSettings } from "../../site/access-settings.js";
import { basicAuthorization, reveal, revealAll } from "../../site/secrets.js";

/** The headers that go with every request to the site's own origins. */
export function credentialHeaders({ basic, bearer, headers, cookies }: AuthSettings): Record<string, string> {
  const pairs = revealAll(headers);
  if (basic) pairs.push(["authorization", basicAuthorization(basic.username, basic.password)]);
  if (bearer) pairs.push(["authorization", `Bearer ${reveal(bearer).replace(/^\s*(?:bearer\s+)?/i, "")}`]);
  if (cookies) {
    const all = revealAll(cookies).map(([name, value]) => `${name}=${value.trim()}`);
    pairs.push(["cookie", all.join("; ")]);
  }
  return Object.fromEntries(
    pairs.map(([name, value]) => {
      // A secret that was read from a file tends to end in a line break.
      if (/^[\t\x20-\x7e\xa0-\xff]*$/.test(value.trim())) return [name.toLowerCase(), value.trim()];
      throw new Error(`auth: the ${name} header would hold a line break or another character that HTTP forbids`);
    }),
  );
}

const LOGOUT = /[/?&=:](?:user|wp-|do)?(?:log|sign)[-_]?(?:out|off)(?:\.\w+)?\/?(?:[?&=;]|$)/i;

/** Why a signed-in crawler must not request this URL, or null if it may. */
export function endsSession(url: string): string | null {
  return LOGOUT.test(url.slice(url.indexOf("/", 8)).replace(/%3A/g, ":")) ? "it looks like a link to sign out" : null;
}
