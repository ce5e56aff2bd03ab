import { existsSync } from "node:fs";
import { resolve } from "node:path";
import * as z from "zod/mini";
import { UsageError } from "../errors.js";
import { accessFields } from "./access-settings.js";
import { type ExtractSettings, extractSchema } from "./extract-settings.js";
import { amount, flag, group, listOf, originOrAny, pattern, url, wholeNumber } from "./fields.js";
import { scheduleFields } from "./schedule-settings.js";
import { type SearchSettings, searchSchema } from "./search-settings.js";

const reindexSchema = group({
  policy: z._default(z.enum(["content", "modified-date"], { error: "must be content or modified-date" }), "content"),
  indexingIntervalDays: z._default(amount("must be a number of days, 0 or more", 0), 0),
  ignoreLastModifiedDate: z._default(flag, false),
  useFileSizeToIdentifyChange: z._default(flag, false),
});

export type ReindexRules = z.output<typeof reindexSchema>;

const pluginSchema = z.pipe(
  z.transform((value: unknown) => (typeof value === "string" ? { path: value } : value)),
  group({
    path: z.string({ error: "must be the path of a module, such as ./my-plugin.js" }).check(z.trim()),
    options: z._default(z.record(z.string(), z.unknown(), { error: "must be names with values" }), {}),
  }),
);

export type PluginSetting = z.output<typeof pluginSchema>;

const ROBOTS_RULES = ["robots.txt", "noindex", "nofollow"] as const;

/** `true` stands for all three. */
const robotsRules = z.pipe(
  z.transform((value: unknown): unknown => {
    const all = flag.safeParse(value).data;
    return all === undefined ? value : all ? ROBOTS_RULES : [];
  }),
  listOf(z.enum(ROBOTS_RULES, { error: `must be true, or some of: ${ROBOTS_RULES.join(", ")}` })),
);

const NAME_ERROR = "must be a name of up to 100 letters, digits, dots, dashes or spaces, such as docs";

const siteSchema = group({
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
  allowedOrigins: z._default(listOf(originOrAny), []),
  sitemaps: z._default(listOf(url), []),
  followOnly: z._default(listOf(pattern), []),
  ignoreParameters: z._default(
    listOf(z.string({ error: "must be the name of a query parameter" }).check(z.trim())),
    [],
  ),
  ignoreRobots: z._default(robotsRules, []),
  extract: z.prefault(extractSchema, {}),
  ...accessFields,
  ...scheduleFields,
  search: z.prefault(searchSchema, {}),
  reindex: z.prefault(reindexSchema, {}),
  plugins: z._default(listOf(pluginSchema), []),
  pluginTimeoutSeconds: z._default(amount("must be a number of seconds, 0.1 or more", 0.1), 30),
});

export type SiteSettings = z.output<typeof siteSchema>;

type Group = SearchSettings | ReindexRules | ExtractSettings;

/** Settings as a program gives them: any part, and a plug-in by its path alone. */
export type SiteInput = {
  [Field in Exclude<keyof SiteSettings, "plugins">]?: SiteSettings[Field] extends Group
    ? Partial<SiteSettings[Field]>
    : SiteSettings[Field];
} & { plugins?: (string | { path: string; options?: Record<string, unknown> })[] };

/** Turns a field's path into the name by which the user knows it. */
export type Label = (path: PropertyKey[]) => string;

export function fieldName(path: PropertyKey[]): string {
  return path
    .map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`))
    .join("")
    .slice(1);
}

function existingFile(given: string, folder: string, field: string): string {
  const path = resolve(folder, given);
  if (existsSync(path)) return path;
  throw new UsageError(`${field}: there is no file ${path}. Give its path from ${resolve(folder)}.`);
}

/** Checks and completes a site's settings. Files are found from `folder`. */
export function parseSiteSettings(input: unknown, folder: string, label: Label): SiteSettings {
  const result = siteSchema.safeParse(withoutBlanks(input));
  if (!result.success) {
    // A misspelt field also shows as a missing one; the misspelling is the cause.
    const { issues } = result.error;
    const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0];
    const path = [...(issue?.path ?? []), ...(issue?.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [])];
    const isShape = issue?.code === "invalid_type" && issue.expected === "object";
    const message = isShape
      ? issue.message.replace(/^.*?: /, "must be settings, each as name: value, among: ")
      : issue?.message;
    throw new UsageError(`${label(path)}: ${message}.`);
  }
  const settings = result.data;
  if (settings.startUrls.length + settings.plugins.length === 0) {
    throw new UsageError(`${label(["startUrls"])}: give at least one URL, such as [https://example.com/docs/].`);
  }
  for (const [index, plugin] of settings.plugins.entries()) {
    plugin.path = existingFile(plugin.path, folder, label(["plugins", index]));
  }
  if (settings.ca !== undefined) settings.ca = existingFile(settings.ca, folder, label(["ca"]));
  return settings;
}

/** `depth:` with nothing after it is the same as no `depth`. */
function withoutBlanks(input: unknown): unknown {
  if (typeof input !== "object" || input === null || Array.isArray(input)) return input;
  return Object.fromEntries(
    Object.entries(input)
      .filter(([, value]) => value !== null && value !== undefined && value !== "")
      .map(([key, value]) => [key, withoutBlanks(value)]),
  );
}
