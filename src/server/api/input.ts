// Turns what a request carries into checked values, or into a refusal that names the field.
import type { IncomingMessage } from "node:http";
import { HTTPException } from "hono/http-exception";
import * as z from "zod/mini";
import { messageOf, UsageError } from "../../errors.js";
import { fieldName } from "../../site/settings.js";

const ENGLISH = { error: z.locales.en().localeError };

export function checked<Schema extends z.ZodMiniType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = z.safeParse(schema, input, ENGLISH);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const tooLarge = issue?.code === "too_big" && (issue.origin === "string" || issue.origin === "array");
  const message = `${fieldName(issue?.path ?? []) || "body"}: ${issue?.message.replace(/^[\w ]+: /, "")}.`;
  throw new HTTPException(tooLarge ? 413 : 400, { message });
}

export type JsonSchema = z.core.JSONSchema.JSONSchema;

export function fieldsOf(schema: JsonSchema): [name: string, field: JsonSchema][] {
  return Object.entries(schema.properties ?? {}) as [string, JsonSchema][];
}

const BOOLEANS = new Map(Object.entries({ true: true, 1: true, false: false, 0: false }));

/** Gives each parameter the type that its field has. An empty one is an absent one, as forms send them. */
export function typedParameters(fields: [string, JsonSchema][], given: Record<string, string[]>): unknown {
  const typed: Record<string, unknown> = {};
  for (const [name, { type }] of fields) {
    const values = given[name]?.filter((value) => value !== "");
    const first = values?.[0];
    if (first === undefined) continue;
    if (type === "array") typed[name] = values;
    else if (type === "integer") typed[name] = /^-?\d+$/.test(first) ? Number(first) : first;
    else typed[name] = type === "boolean" ? (BOOLEANS.get(first) ?? first) : first;
  }
  return typed;
}

/** Megabytes of brackets would keep the parser, and with it every search, busy for most of a second. */
const MOST_BRACKETS = 50_000;

/** JSON whatever the Content-Type says: browsers send it as text/plain to be spared a preflight. */
export async function readJson(incoming: IncomingMessage, mostBytes: number): Promise<unknown> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    // The socket has to outlive a refusal, to carry it.
    for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
      bytes += chunk.length;
      if (bytes > mostBytes) throw new HTTPException(413, { message: `body: send at most ${mostBytes} bytes.` });
      chunks.push(chunk);
    }
    const text = new TextDecoder().decode(Buffer.concat(chunks));
    if (text.split(/[[{]/, MOST_BRACKETS + 1).length > MOST_BRACKETS) {
      throw new HTTPException(413, { message: `body: send at most ${MOST_BRACKETS} lists and objects.` });
    }
    return JSON.parse(text);
  } catch (error) {
    if (error instanceof HTTPException) throw error;
    throw new UsageError(`body: send JSON (${messageOf(error)}).`);
  }
}
