// Between the extractor's blocks and the plain page that plug-ins see. Nothing a plug-in returns is taken on trust.

import * as z from "zod/mini";
import type { Block, Content } from "../../extract/types.js";
import { groupBy } from "../../group-by.js";
import type { PluginLink, PluginPage } from "./types.js";

const line = z.pipe(
  z.coerce.string(),
  z.transform((text) => text.replace(/[\s\p{Cc}]+/gu, " ").trim()),
);
const oneOrMore = z.pipe(
  z.transform((value: unknown): unknown[] => [value].flat().filter((item) => item !== null && item !== undefined)),
  z.array(line),
);
const day = z.pipe(
  z.coerce.date(),
  z.transform((date) => date.toISOString().slice(0, 10)),
);

const pageSchema = z.object({
  title: z.nullish(line),
  text: z.nullish(z.string()),
  description: z.nullish(line),
  language: z.nullish(line),
  date: z.nullish(day),
  image: z.nullish(line),
  fields: z.nullish(z.record(z.string(), oneOrMore)),
  boost: z.nullish(z.number().check(z.positive())),
});

const linksSchema = z.array(z.union([z.string(), z.object({ url: z.string(), text: z.nullish(line) })]));

export const refSchema = z.object({ url: z.string(), version: z.union([z.string(), z.number(), z.date()]) });

export function checked<Schema extends z.ZodMiniType>(schema: Schema, value: unknown, what: string): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const field = result.error.issues[0]?.path.join(".");
  throw new Error(field ? `it gave ${what} with a bad or missing "${field}"` : `it did not give ${what}`);
}

export function toPluginPage(url: string, { blocks, fields, ...metadata }: Content): PluginPage {
  return { url, ...metadata, text: blocks.map(({ text }) => text).join("\n"), fields: structuredClone(fields ?? {}) };
}

/** Lines that a plug-in has left alone stay the headings and terms that they were. */
export function toContent(page: unknown, before: readonly Block[] = []): Content {
  const { title, text, description, language, date, image, fields, boost } = checked(pageSchema, page, "a page");
  const unused = groupBy(before.toReversed(), (block) => block.text);
  const lines = (text ?? "").split("\n").map((part) => line.parse(part));
  return {
    title: title ?? "",
    description: description ?? "",
    language: language?.toLowerCase() ?? "",
    blocks: lines.filter(Boolean).map((part) => unused.get(part)?.pop() ?? { text: part }),
    ...(date && { date }),
    ...(image && { image }),
    ...(fields && Object.keys(fields).length > 0 && { fields }),
    ...(boost && { boost }),
  };
}

export function toLinks(links: unknown): PluginLink[] {
  return checked(linksSchema, links ?? [], "a list of links").map((link) =>
    typeof link === "string" ? { url: link, text: "" } : { url: link.url, text: link.text ?? "" },
  );
}
