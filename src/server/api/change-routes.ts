import { HTTPException } from "hono/http-exception";
import * as z from "zod/mini";
import { CursorTooOld } from "../../service/changes.js";
import { admin } from "../access.js";
import type { Services } from "../context.js";
import type { Api } from "./api.js";
import { about } from "./openapi.js";
import { between } from "./search-schemas.js";

const change = z.object({
  change: z.enum(["added", "updated", "removed"]),
  cursor: z.string(),
  at: z.string(),
  site: about(z.nullable(z.string()), "Null once the site has been deleted."),
  url: z.string(),
  title: z.optional(z.string()),
  text: about(z.optional(z.string()), "Of an addition or update: the page as it is now."),
});

export function addChangeRoutes(api: Api, { backend }: Services): void {
  api.add({
    method: "get",
    path: "/api/changes",
    name: "changes",
    summary: "Additions, updates and removals in order. 410: the cursor is too old.",
    // A search key may stand in a page, and cursors count the changes of every site.
    guard: admin,
    query: z.object({
      since: about(z.optional(z.string()), "The cursor of an earlier answer, or now. By default, the first change."),
      site: about(z.optional(z.string()), "By default, all."),
      limit: about(z.optional(between(1, 1_000)), "Changes to return: 200 by default."),
    }),
    reply: z.object({
      changes: z.array(z.looseObject(change.shape)),
      cursor: about(z.string(), "Where to go on from."),
      more: z.boolean(),
    }),
    async handle({ query }) {
      return backend.changes(query).catch((error: unknown) => {
        throw error instanceof CursorTooOld ? new HTTPException(410, { message: error.message }) : error;
      });
    },
  });
}
