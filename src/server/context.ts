import type { HttpBindings } from "@hono/node-server";
import type { Context, Hono } from "hono";
import type { Backend } from "./backend.js";

export interface Env {
  Bindings: HttpBindings;
}

export type App = Hono<Env>;
export type Exchange = Context<Env>;

/** What a group of routes is given. */
export interface Services {
  backend: Backend;
  /** Where visitors reach this server, ending in "/": the public URL, else the address that they asked for. */
  baseUrl(c: Exchange): string;
}
