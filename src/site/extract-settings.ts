import { createRequire } from "node:module";
import * as z from "zod/mini";
import { messageOf } from "../errors.js";
import { flag, group, listOf, parsedText } from "./fields.js";

/** Loaded on first use: most sites set no selector. */
export function selectorEngine(): typeof import("css-select") {
  return createRequire(import.meta.url)("css-select");
}

/** The engine takes these for selectors, though they are unfinished or XPath. */
const NOT_CSS = /^$|^[>+~/]|[>+~,]$/;
/** YAML reads an unquoted `#main` as a comment, and `[data-x]` as a list. */
const SELECTOR_ERROR = 'must be a CSS selector in quotes, such as "#main" or ".post"';

const selector = parsedText(SELECTOR_ERROR, (typed) => {
  const text = typed.trim();
  if (NOT_CSS.test(text)) throw new Error(SELECTOR_ERROR);
  try {
    selectorEngine().compile(text);
  } catch (error) {
    throw new Error(`${JSON.stringify(text)} is not a CSS selector (${messageOf(error).trim()})`);
  }
  return text;
});

const selectors = z._default(
  z.pipe(z.unknown().check(z.refine((value) => ![value].flat().includes(null), SELECTOR_ERROR)), listOf(selector)),
  [],
);

const field = z.pipe(
  z.transform((value: unknown) => (typeof value === "object" && value !== null ? value : { selector: value })),
  group({
    selector,
    attribute: z.optional(z.string({ error: "must be the name of an attribute" }).check(z.trim(), z.toLowerCase())),
  }),
);

const FIELDS_ERROR = "must be names of letters, digits, dashes or underscores, each with a selector";

export const extractSchema = group({
  content: selectors,
  exclude: selectors,
  fields: z._default(
    z.record(z.string().check(z.regex(/^\p{L}[\p{L}\p{N}_-]*$/u)), field, { error: FIELDS_ERROR }),
    {},
  ),
  /** Leaves in the blocks, and the part of the title, that most of the site's pages share. */
  keepRepeated: z._default(flag, false),
});

export type ExtractSettings = z.output<typeof extractSchema>;
