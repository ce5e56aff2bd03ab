import { HTTPException } from "hono/http-exception";
import type * as z from "zod/mini";
import type { Admin } from "../../index.js";
import { Conflict, NotFound } from "../../service/admin/errors.js";
import { admin as guard } from "../access.js";
import type { Api, Route } from "../api/api.js";
import type { Exchange, Services } from "../context.js";

type Schema = z.ZodMiniType;

interface AdminRoute<Query extends Schema, Body extends Schema, Reply extends Schema>
  extends Omit<Route<void, Query, Body, Reply>, "guard" | "handle"> {
  handle(input: {
    c: Exchange;
    admin: Admin;
    /** The `:site` of the path. */
    site: string;
    query: z.output<Query>;
    body: z.output<Body>;
  }): Promise<z.output<Reply> | Response>;
}

/** Settings can hold long lists of synonyms and patterns. */
const BODY_BYTES = 1024 * 1024;

/** Gives the one way to add a route under /api/admin/sites, so that none can lack the guard. */
export function siteApi(api: Api, { backend }: Services) {
  return <Query extends Schema, Body extends Schema, Reply extends Schema>(route: AdminRoute<Query, Body, Reply>) =>
    api.add<void, Query, Body, Reply>({
      ...route,
      path: `/api/admin/sites${route.path}`,
      guard,
      bodyBytes: BODY_BYTES,
      async handle(input) {
        try {
          return await route.handle({ ...input, admin: await backend.admin(), site: input.c.req.param("site") ?? "" });
        } catch (error) {
          if (!(error instanceof Conflict || error instanceof NotFound)) throw error;
          throw new HTTPException(error instanceof Conflict ? 409 : 404, { message: error.message });
        }
      },
    });
}

export type AddRoute = ReturnType<typeof siteApi>;
