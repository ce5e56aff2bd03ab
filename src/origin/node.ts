import type { IncomingMessage, ServerResponse } from "node:http";
import type { HeaderBag } from "./caching.js";
import { type Exchange, exchanges } from "./exchange.js";
import { headersOf, intercept, watchForCookies } from "./node-response.js";
import type { Options } from "./options.js";
import type { RequestFacts } from "./preconditions.js";

const DATE_CONDITIONS = ["if-modified-since", "if-unmodified-since"];

function factsOf({ method = "GET", headers, rawHeaders }: IncomingMessage): RequestFacts {
  const isRepeated = (name: string) =>
    rawHeaders.filter((text, index) => index % 2 === 0 && text.toLowerCase() === name).length > 1;
  return {
    method,
    header(name) {
      const value = headers[name]?.toString();
      // Node keeps the first of several dates; RFC 9110 §13.1.3 has them all ignored.
      return value !== undefined && DATE_CONDITIONS.includes(name) && isRepeated(name) ? undefined : value;
    },
  };
}

/** The status to answer with at once, if there is one. */
function answerFor(exchange: Exchange, response: ServerResponse, headers = headersOf(response)): number | undefined {
  if (exchange.audience === "public") watchForCookies(response);
  return exchange.beforeRender(headers);
}

/** Wraps a node:http request listener. If it throws or rejects, the answer is 500. */
export function forNode<Req extends IncomingMessage = IncomingMessage, Res extends ServerResponse = ServerResponse>(
  options: Options<[request: Req]>,
  handler: (request: Req, response: Res) => unknown,
): (request: Req, response: Res) => Promise<void> {
  const begin = exchanges(options);
  return async (request, response) => {
    const exchange = await begin(factsOf(request), [request]);
    let fail: (() => void) | undefined;
    try {
      const status = answerFor(exchange, response);
      if (status) return void response.writeHead(status).end();
      fail = intercept(response, exchange);
      await handler(request, response);
    } catch (error) {
      (fail ?? intercept(response, exchange))();
      exchange.settings.onError(error);
    }
  };
}

/**
 * Express swaps the prototypes of each request and response, after which V8 builds a new hidden class for every
 * property added, at microseconds apiece. Deleting a property turns the object into a plain hash table instead.
 */
function makeCheapToExtend<T extends object>(object: T, ownKey: keyof T): void {
  const value = object[ownKey];
  delete object[ownKey];
  object[ownKey] = value;
}

/** Express middleware. Put it after whatever signs users in. */
export function forExpress<Req extends IncomingMessage = IncomingMessage>(
  options: Options<[request: Req]> = {},
): (request: Req, response: ServerResponse, next: (error?: unknown) => void) => void {
  const begin = exchanges(options);
  return (request, response, next) => {
    makeCheapToExtend(request, "complete");
    makeCheapToExtend(response, "sendDate");
    begin(factsOf(request), [request])
      .then((exchange) => {
        const status = answerFor(exchange, response);
        if (status) return void response.writeHead(status).end();
        // `res.send` would otherwise answer 304 by looser rules, whoever is signed in.
        Object.defineProperty(request, "fresh", { configurable: true, value: false });
        intercept(response, exchange);
        next();
      })
      .catch(next);
  };
}

/** As much of Fastify's reply as is used here. */
interface Reply {
  raw: ServerResponse;
  getHeader(name: string): unknown;
  removeHeader(name: string): unknown;
  code(status: number): { send(): unknown };
}

/** Fastify keeps headers of its own, which win over those of the raw response. */
function headersOfReply(reply: Reply): HeaderBag {
  const remove = (name: string) => reply.getHeader(name) !== undefined && reply.removeHeader(name);
  const raw = headersOf(reply.raw);
  return {
    get: (name) => reply.getHeader(name)?.toString(),
    set(name, value) {
      remove(name);
      raw.set(name, value);
    },
    delete(name) {
      remove(name);
      raw.delete(name);
    },
  };
}

/** A Fastify `preHandler` hook. Put it after whatever signs users in. */
export function forFastify<Req extends { raw: IncomingMessage } = { raw: IncomingMessage }>(
  options: Options<[request: Req]> = {},
): (request: { raw: IncomingMessage }, reply: Reply, done: (error?: Error) => void) => void {
  const begin = exchanges(options);
  return (request, reply, done) => {
    begin(factsOf(request.raw), [request as Req])
      .then((exchange) => {
        const status = answerFor(exchange, reply.raw, headersOfReply(reply));
        if (status) return void reply.code(status).send();
        intercept(reply.raw, exchange);
        done();
      })
      .catch(done);
  };
}
