import * as z from "zod/mini";
import { VERSION } from "../../version.js";
import type { Route } from "./api.js";
import { fieldsOf, type JsonSchema } from "./input.js";

/** For the lines of a schema: `about(z.string(), "What it is.")`. */
export function about<Schema extends z.ZodMiniType>(schema: Schema, description: string): Schema {
  return schema.check(z.describe(description));
}

const REFUSAL = z.object({ error: about(z.string(), "The field at fault, and what to do about it.") });
const ALGOLIA_REFUSAL = z.object({ message: z.string(), status: z.int() });

/** Algolia's clients read errors in a shape of their own. */
export function isAlgoliaPath(path: string): boolean {
  return path.startsWith("/1/");
}

function jsonSchema(schema: z.ZodMiniType, io: "input" | "output"): JsonSchema {
  const { $schema, ...rest } = z.toJSONSchema(schema, { io });
  return rest;
}

function content(schema: z.ZodMiniType, io: "input" | "output") {
  return { content: { "application/json": { schema: jsonSchema(schema, io) } } };
}

function operationOf({ path, name, summary, guard, query, body, reply, status = 200 }: Route) {
  const asked = query ? jsonSchema(query, "input") : {};
  return {
    operationId: name,
    summary,
    security: guard.security,
    parameters: [
      ...[...path.matchAll(/:(\w+)/g)].map(([, name]) => ({
        name,
        in: "path",
        required: true,
        schema: { type: "string" },
      })),
      ...fieldsOf(asked).map(([name, { description, ...schema }]) => {
        return { name, in: "query", description, required: asked.required?.includes(name), schema };
      }),
    ],
    requestBody: body && { required: true, ...content(body, "input") },
    responses: {
      [status]: { description: "Done.", ...(reply && content(reply, "output")) },
      "4XX": {
        description:
          "400: bad input. 401: a key is needed. 403: the Origin or Host is not allowed. 413: too large. " +
          "429: too many requests; see Retry-After.",
        ...content(isAlgoliaPath(path) ? ALGOLIA_REFUSAL : REFUSAL, "output"),
      },
    },
  };
}

export function openApiDocument(routes: readonly Route[], baseUrl: string) {
  const paths: Record<string, Record<string, unknown>> = {};
  for (const route of routes) {
    const path = route.path.replace(/:(\w+)/g, "{$1}");
    paths[path] = { ...paths[path], [route.method]: operationOf(route) };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Freshdex", version: VERSION },
    servers: [{ url: baseUrl.slice(0, -1) }],
    paths,
    components: {
      securitySchemes: {
        bearer: { type: "http", scheme: "bearer", description: "A site's key, or the admin token." },
        key: { type: "apiKey", in: "query", name: "key", description: "A private site's search key." },
      },
    },
  };
}
