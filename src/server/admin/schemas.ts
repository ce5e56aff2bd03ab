// The admin's answers. The browser code takes its types from here, so this imports nothing of the server.
import * as z from "zod/mini";

const text = z.string();
const count = z.int();
const time = z.nullable(z.iso.datetime());
const described = <Schema extends z.ZodMiniType>(schema: Schema, words: string) => schema.check(z.describe(words));

export const runReport = z.object({
  site: text,
  mode: text,
  outcome: z.enum(["complete", "incomplete", "failed", "locked"]),
  message: text,
  requests: count,
  notModified: count,
  bytes: count,
  added: count,
  updated: count,
  unchanged: count,
  removed: count,
  held: count,
  errors: count,
  durationMs: count,
  traps: z.optional(z.array(z.object({ kind: text, example: text, exclude: text }))),
});

export const loggedRun = z.extend(runReport, {
  startedAt: time,
  bytesSaved: described(count, "An estimate: the 304s times the mean size of a page, decompressed."),
});

const change = z.object({ change: text, url: text, reason: text });

export const preview = z.extend(runReport, { changes: described(z.array(change), "The first 200.") });

const progress = z.object({
  site: text,
  visited: count,
  queued: count,
  requests: count,
  bytes: count,
  added: count,
  updated: count,
  removed: count,
  errors: count,
});

export const overview = z.object({
  name: text,
  startUrls: z.array(text),
  origins: z.array(text),
  private: z.boolean(),
  readOnly: described(z.boolean(), "A settings file describes it."),
  pages: described(count, "Searchable pages."),
  held: described(count, "Pages whose removal is held, counted up to 10,000."),
  freshAsOf: described(time, "When the latest complete full run began."),
  next: z.array(z.object({ mode: text, at: time, reason: text })),
  crawling: z.boolean(),
  holder: described(z.nullable(text), "The work and the process that have the site now."),
  run: described(
    z.nullable(z.object({ mode: text, startedAt: time, progress: z.nullable(progress) })),
    "The run that this server has under way.",
  ),
  lastRun: z.nullable(z.extend(runReport, { startedAt: time })),
  changes: described(z.array(z.extend(change, { at: time })), "The latest changes to the index."),
});

export const settingsPatch = described(
  z.record(text, z.unknown()),
  "Site settings. A group changes field by field, and null brings back the default. " +
    "auth, proxy, ca and plugins are refused.",
);

export const settings = z.object({
  readOnly: z.boolean(),
  settings: z.record(text, z.unknown()),
  hidden: described(z.array(text), "The names of the settings that are set, but never shown."),
});

export const keys = z.object({
  widgetTag: described(text, "The HTML that puts search on the site's pages."),
  search: text,
  notify: text,
});

export const inspection = z.object({
  url: text,
  site: z.nullable(text),
  state: text,
  reason: text,
  searchable: z.boolean(),
  depth: z.nullable(count),
  checkedAt: time,
  indexedAt: time,
  etag: z.nullable(text),
  lastModified: z.nullable(text),
  history: z.array(z.object({ at: time, change: text, reason: text })),
  linkedFrom: described(z.array(z.object({ url: text, text })), "The first 50."),
  page: z.nullable(z.object({ title: text, description: text, language: text, text, truncated: z.boolean() })),
  edit: described(
    z.nullable(z.object({ at: time, removed: z.array(text), added: z.array(text), omitted: count })),
    "The first lines that its last edit removed and added, and how many more there were.",
  ),
});

export const table = z.object({
  columns: z.array(text),
  rows: z.array(z.record(text, z.union([text, z.number(), z.array(text), z.null()]))),
  next: described(z.nullable(text), 'Pass it as "after" to go on. Null at the end.'),
});

export const causes = z.array(z.object({ cause: text, count }));

export const examination = z.object({
  message: text,
  pages: z.number(),
  pagesAgain: described(z.number(), "What an unchanged recrawl would download: an estimate."),
  bytes: z.number(),
  bytesAgain: z.number(),
  requests: count,
});

export type RunReport = z.output<typeof runReport>;
export type LoggedRun = z.output<typeof loggedRun>;
export type Preview = z.output<typeof preview>;
export type Overview = z.output<typeof overview>;
export type Settings = z.output<typeof settings>;
export type Keys = z.output<typeof keys>;
export type Inspection = z.output<typeof inspection>;
export type Table = z.output<typeof table>;
export type Causes = z.output<typeof causes>;
export type Examination = z.output<typeof examination>;
