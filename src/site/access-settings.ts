import * as z from "zod/mini";
import { flag, group, listOf, parsedText, url } from "./fields.js";
import { originOf, parseTypedUrl } from "./url.js";

// No message here quotes its input, which may be a secret.
const SECRET_ERROR = "must be text or { env: NAME }. If it comes from a variable, check that the variable is not empty";

const secret = z.pipe(
  z.transform((value: unknown) => (typeof value === "number" || typeof value === "boolean" ? String(value) : value)),
  z.union([z.string(), z.strictObject({ env: z.string().check(z.regex(/^\w+$/, SECRET_ERROR)) })], SECRET_ERROR),
);

function secretsByName(name: RegExp, example: string) {
  const error = `must be names with values that are not empty, such as ${example}`;
  return z
    .record(z.string(), secret, { error })
    .check(z.refine((all) => Object.keys(all).length > 0 && Object.keys(all).every((key) => name.test(key)), error));
}

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

const auth = group({
  basic: z.optional(group({ username: secret, password: z.optional(secret) })),
  bearer: z.optional(secret),
  headers: z.optional(secretsByName(TOKEN, "X-Api-Key: …")),
  cookies: z.optional(secretsByName(TOKEN, "session: …")),
  form: z.optional(group({ url, fields: secretsByName(/./, "password: …") })),
}).check(
  // An empty variable must not turn into an anonymous crawl, to which every page would look withdrawn.
  z.refine(
    (given) => Object.keys(given).length > 0,
    "give basic, bearer, headers, cookies or form. If you did, check that its variable is not empty",
  ),
  z.refine(({ basic, bearer }) => !(basic && bearer), "give basic or bearer, not both: they use the same header"),
);

const PROXY_ERROR = "must be the address of an HTTP proxy, such as http://proxy.example.com:3128";

function splitProxy(typed: string): Record<string, string> {
  const [, scheme = "http://", user, host = ""] = /^(\w+:\/\/)?(?:(.*)@)?(.*)$/s.exec(typed.trim()) ?? [];
  if (user === undefined) return { url: scheme + host };
  const decoded = user.replace(/(?:%[0-9a-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());
  const [username = "", ...password] = decoded.split(":");
  return { url: scheme + host, username, password: password.join(":") };
}

const proxy = z.pipe(
  z.transform((value: unknown) => (typeof value === "string" ? splitProxy(value) : value)),
  group({
    url: parsedText(PROXY_ERROR, (text) => {
      const parsed = URL.parse(text.includes("://") ? text : `http://${text.trim()}`);
      if (parsed?.protocol !== "http:") throw new Error(PROXY_ERROR);
      if (parsed.username || parsed.password) throw new Error("give the user as username and password, beside url");
      return parsed.origin;
    }),
    username: z.optional(secret),
    password: z.optional(secret),
  }),
);

const origin = parsedText("must be an origin such as https://cdn.example.com", (text) =>
  originOf(parseTypedUrl(text, "")),
);

export type AuthSettings = z.output<typeof auth>;
export type ProxySettings = z.output<typeof proxy>;

/** How the crawler gets in. */
export const accessFields = {
  auth: z.optional(auth),
  proxy: z.optional(proxy),
  ca: z.optional(z.string({ error: "must be the path of a certificate file, such as ./ca.pem" }).check(z.trim())),
  render: z._default(flag, false),
  renderOrigins: z._default(listOf(origin), []),
};
