import * as z from "zod/mini";
import { messageOf, UsageError } from "../errors.js";
import { normalizePattern } from "./pattern.js";
import { parseTypedUrl } from "./url.js";

/** Digits in a string count too: flags and `${VAR}` give nothing else. */
function wholeNumber(min: number, max: number) {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.pipe(
    z.transform((value: unknown) => (typeof value === "string" && /^\s*\d+\s*$/.test(value) ? Number(value) : value)),
    z.int({ error }).check(z.gte(min, { error }), z.lte(max, { error })),
  );
}

const WORDS_FOR_BOOLEANS: Record<string, boolean> = {
  true: true,
  yes: true,
  on: true,
  false: false,
  no: false,
  off: false,
};

const flag = z.pipe(
  z.transform((value: unknown) => (typeof value === "string" ? WORDS_FOR_BOOLEANS[value.trim().toLowerCase()] : value)),
  z.boolean({ error: "must be true or false" }),
);

/** One value may stand without the brackets, and blank entries are passed over. */
function listOf<Item extends z.ZodMiniType>(item: Item) {
  return z.pipe(
    z.transform((value: unknown) =>
      [value].flat().filter((entry) => entry !== null && !(typeof entry === "string" && entry.trim() === "")),
    ),
    z.array(item),
  );
}

function parsedText<Value>(error: string, parse: (text: string) => Value) {
  return z.pipe(
    z.string({ error }),
    z.transform((text: string, context) => {
      try {
        return parse(text);
      } catch (thrown) {
        context.issues.push({ code: "custom", input: text, message: messageOf(thrown).replace(/^: |\.$/g, "") });
        return z.NEVER;
      }
    }),
  );
}

const url = parsedText("must be a URL such as https://example.com/docs/", (text) => parseTypedUrl(text, ""));

const pattern = parsedText('must be a pattern such as "/archive/*"', (text) => {
  const normal = normalizePattern(text);
  if (normal) return normal;
  throw new Error(`a pattern matches the whole path, so it starts with / or *. Write "/${text}*" or "*${text}*"`);
});

const NAME_ERROR = "must be a name of up to 100 letters, digits, dots, dashes or spaces, such as docs";

const siteSchema = z.strictObject({
  name: z.pipe(
    z.transform((value: unknown) => (typeof value === "number" ? String(value) : value)),
    z.string({ error: NAME_ERROR }).check(z.trim(), z.regex(/^[\p{L}\p{N}][\p{L}\p{N}\p{M}._ -]{0,99}$/u, NAME_ERROR)),
  ),
  startUrls: z._default(listOf(url), []),
  include: z._default(listOf(pattern), []),
  exclude: z._default(listOf(pattern), []),
  depth: z.optional(wholeNumber(0, 1_000_000)),
  concurrency: z._default(wholeNumber(1, 256), 8),
  public: z._default(flag, false),
});

export type SiteSettings = z.output<typeof siteSchema>;

export const SITE_FIELDS: readonly string[] = Object.keys(siteSchema.shape);

/** Checks and completes a site's settings. `label` turns a field's path into the name by which the user knows it. */
export function parseSiteSettings(input: unknown, label: (path: PropertyKey[]) => string): SiteSettings {
  const result = siteSchema.safeParse(withoutBlanks(input));
  if (result.success) {
    if (result.data.startUrls.length > 0) return result.data;
    throw new UsageError(`${label(["startUrls"])}: give at least one URL, such as [https://example.com/docs/].`);
  }
  // A misspelt field also shows as a missing one; the misspelling is the cause.
  const { issues } = result.error;
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0];
  if (issue?.code === "unrecognized_keys") {
    throw unknownSetting(label([...issue.path, issue.keys[0] ?? ""]), SITE_FIELDS);
  }
  const path = issue?.path ?? [];
  throw new UsageError(`${label(path)}: ${path.length > 0 ? issue?.message : "must have a name and startUrls"}.`);
}

export function unknownSetting(field: string, known: readonly string[]): UsageError {
  return new UsageError(`${field}: there is no such setting. Use one of: ${known.join(", ")}.`);
}

/** `depth:` with nothing after it is the same as no `depth`. */
function withoutBlanks(input: unknown): unknown {
  if (typeof input !== "object" || input === null || Array.isArray(input)) return input;
  return Object.fromEntries(
    Object.entries(input)
      .filter(([, value]) => value !== null && value !== undefined)
      .map(([key, value]) => [key, withoutBlanks(value)]),
  );
}
