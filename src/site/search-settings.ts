import * as z from "zod/mini";
import { amount, group, listOf, parsedText, pattern } from "./fields.js";

const words = z.pipe(
  z.transform((value: unknown) => (typeof value === "number" ? String(value) : value)),
  z.string({ error: "must be text" }).check(z.trim()),
);

const SYNONYMS_ERROR = "must be two or more words or phrases that mean the same, such as [tv, television]";

const synonyms = z.pipe(
  z.transform((value: unknown): unknown => (typeof value === "string" ? value.split(",") : value)),
  listOf(words).check(z.refine((members) => members.length > 1, SYNONYMS_ERROR)),
);

const LINK_ERROR = "must be a URL such as https://example.com/contact, or a path such as /contact";

const link = parsedText(LINK_ERROR, (typed) => {
  const text = typed.trim();
  if (/^(?:\/|https?:\/\/)/i.test(text) && URL.canParse(text, "http://host")) return text;
  throw new Error(LINK_ERROR);
});

const bestBet = group({
  queries: listOf(words).check(z.refine((queries) => queries.length > 0, "must be one or more queries")),
  url: link,
  title: z.optional(words),
  text: z.optional(words),
});

const boosts = z.record(pattern, amount("must be a factor such as 2 or 0.5, at least 0.001", 0.001), {
  error: 'must be patterns that start with / or *, each with a factor, such as "/archive/*": 0.5',
});

/** These apply when searching: changing them needs no crawl. */
export const searchSchema = group({
  synonyms: z._default(listOf(synonyms), []),
  bestBets: z._default(listOf(bestBet), []),
  boosts: z._default(boosts, {}),
});

export type SearchSettings = z.output<typeof searchSchema>;
