import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import * as z from "zod/mini";
import { LIMITS } from "../../limits.js";
import { answerPreflight, type Guard } from "../access.js";
import type { App, Exchange, Services } from "../context.js";
import { checked, fieldsOf, readJson, typedParameters } from "./input.js";

type Schema = z.ZodMiniType;

/** All there is to know of a route. It is guarded, checked and documented from this alone. */
export interface Route<
  Grant = unknown,
  Query extends Schema = Schema,
  Body extends Schema = Schema,
  Reply extends Schema = Schema,
> {
  method: "get" | "post" | "put" | "patch" | "delete";
  /** A `:name` in it is read with `c.req.param`. */
  path: string;
  /** The operation's name in generated clients. */
  name: string;
  summary: string;
  guard: Guard<Grant>;
  query?: Query;
  body?: Body;
  bodyBytes?: number;
  /** Without one, the answer has no body. */
  reply?: Reply;
  status?: 200 | 201 | 202 | 204;
  /** A `Response` is sent as it is, and anything else as JSON. */
  handle(input: {
    c: Exchange;
    grant: Grant;
    query: z.output<Query>;
    body: z.output<Body>;
  }): Promise<z.output<Reply> | Response>;
}

/** Straight to the socket: a web Response and its stream would cost a tenth of a search. */
function send(c: Exchange, status: number, reply: unknown): Response {
  const { outgoing } = c.env;
  outgoing.statusCode = status;
  if (reply !== undefined) outgoing.setHeader("content-type", "application/json");
  outgoing.end(JSON.stringify(reply));
  return RESPONSE_ALREADY_SENT;
}

export class Api {
  readonly routes: Route[] = [];
  readonly #app: App;
  readonly #services: Services;

  constructor(app: App, services: Services) {
    this.#app = app;
    this.#services = services;
  }

  add<Grant, Query extends Schema, Body extends Schema, Reply extends Schema>(
    route: Route<Grant, Query, Body, Reply>,
  ): void {
    this.routes.push(route);
    const { method, path, guard, bodyBytes = LIMITS.requestBytes, status = 200 } = route;
    const fields = route.query ? fieldsOf(z.toJSONSchema(route.query, { io: "input" })) : [];
    if (guard.crossOrigin) this.#app.options(path, (c) => answerPreflight(c, this.#services));
    this.#app.on(method, path, async (c) => {
      const grant = await guard.check(c, this.#services);
      const query = route.query && checked(route.query, typedParameters(fields, c.req.queries()));
      const body = route.body && checked(route.body, await readJson(c.env.incoming, bodyBytes));
      const reply = await route.handle({ c, grant, query: query as z.output<Query>, body: body as z.output<Body> });
      return reply instanceof Response ? reply : send(c, status, reply);
    });
  }
}
