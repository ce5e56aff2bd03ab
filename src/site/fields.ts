// The kinds of value that settings have. Each accepts what people really type, and names the fix for anything else.
import * as z from "zod/mini";
import { messageOf } from "../errors.js";
import { normalizePattern } from "./pattern.js";
import { originOf, parseTypedUrl } from "./url.js";

/** Digits in a string count too: flags and `${VAR}` give nothing else. */
export function wholeNumber(min: number, max: number) {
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

export const flag = z.pipe(
  z.transform((value: unknown) => (typeof value === "string" ? WORDS_FOR_BOOLEANS[value.trim().toLowerCase()] : value)),
  z.boolean({ error: "must be true or false" }),
);

/** One value may stand without the brackets, and blank entries are passed over. */
export function listOf<Item extends z.ZodMiniType>(item: Item) {
  return z.pipe(
    z.transform((value: unknown) =>
      [value].flat().filter((entry) => entry !== null && !(typeof entry === "string" && entry.trim() === "")),
    ),
    z.array(item),
  );
}

export function parsedText<Value>(error: string, parse: (text: string) => Value) {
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

export const url = parsedText("must be a URL such as https://example.com/docs/", (text) => parseTypedUrl(text, ""));

export const originOrAny = parsedText("must be an origin such as https://example.com", (text) => {
  if (text.trim() === "*") return "*";
  if (text.includes("*")) throw new Error('name each origin in full, or write "*" alone for any');
  return originOf(parseTypedUrl(text, ""));
});

export const pattern = parsedText('must be a pattern such as "/archive/*"', (text) => {
  const normal = normalizePattern(text);
  if (normal) return normal;
  throw new Error(`a pattern matches the whole path, so it starts with / or *. Write "/${text}*" or "*${text}*"`);
});

export function amount(error: string, least: number) {
  return z.pipe(
    z.transform((value: unknown) =>
      typeof value === "string" && /^\s*\d+(?:\.\d+)?\s*$/.test(value) ? Number(value) : value,
    ),
    z.number({ error }).check(z.gte(least, { error }), z.lte(100_000, { error })),
  );
}

/** A group of settings, all optional, which names its fields when it is given another. */
export function group<Shape extends z.core.$ZodShape>(shape: Shape) {
  return z.strictObject(shape, { error: `there is no such setting. Use one of: ${Object.keys(shape).join(", ")}` });
}
