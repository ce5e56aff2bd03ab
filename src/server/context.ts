import type { HttpBindings } from "@hono/node-server";
import type { Context, Hono } from "hono";
import type { Backend } from "./backend.js";

export interface Env {
  Bindings: HttpBindings;
  /** `client` tells one visitor from another. It is made of an address, so it is never stored or logged. */
  Variables: { client: string };
}

export type App = Hono<Env>;
export type Exchange = Context<Env>;

/** What a group of routes is given. */
export interface Services {
  backend: Backend;
  /** Where visitors reach this server, ending in "/": the public URL, else the address that they asked for. */
  baseUrl(c: Exchange): string;
  /** Charges the client's rate limit for a request that does the work of several. */
  charge(c: Exchange, requests: number): void;
  /** Told why a request failed. */
  log(message: string): void;
}
