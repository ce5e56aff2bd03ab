import type { OutgoingHttpHeader, ServerResponse } from "node:http";
import { type HeaderBag, keepPrivate } from "./caching.js";
import { joinBytes } from "./digest.js";
import { type Exchange, withoutBody } from "./exchange.js";
import { HOLD_MS } from "./options.js";

export function headersOf(response: ServerResponse): HeaderBag {
  return {
    get: (name) => response.getHeader(name)?.toString(),
    set: (name, value) => response.setHeader(name, value),
    // Removing a header that was never set would stop Node from adding it, and Content-Length is such a one.
    delete: (name) => response.hasHeader(name) && response.removeHeader(name),
  };
}

/** Session middleware sets its cookie at the last moment, after the response was marked public. */
export function watchForCookies(response: ServerResponse): void {
  const { setHeader } = response;
  response.setHeader = (name, value) => {
    if (name.toLowerCase() === "set-cookie" && response.hasHeader("cache-control")) keepPrivate(headersOf(response));
    return setHeader.call(response, name, value);
  };
}

/** `writeHead` takes an object, a flat list of names and values, or a list of pairs. */
function setAll(response: ServerResponse, headers: object): void {
  if (!Array.isArray(headers)) {
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, value as OutgoingHttpHeader);
    return;
  }
  const flat = Array.isArray(headers[0]) ? headers.flat() : headers;
  for (let index = 0; index < flat.length; index += 2) response.removeHeader(flat[index]);
  for (let index = 0; index < flat.length; index += 2) response.appendHeader(flat[index], flat[index + 1]);
}

const callbackOf = (args: unknown[]) => args.find((arg) => typeof arg === "function") as (() => void) | undefined;

/**
 * Stands between a handler and its response, to complete the headers just before they leave. Returns a function
 * that ends the response as a failure.
 */
export function intercept(response: ServerResponse, exchange: Exchange): () => void {
  const { writeHead, write, end, flushHeaders } = response;
  const headers = headersOf(response);
  let state: "open" | "holding" | "passing" | "dropping" = "open";
  let held: Uint8Array[] = [];
  let heldBytes = 0;
  let timer: NodeJS.Timeout | undefined;

  function stopHolding(): Uint8Array[] {
    const chunks = held;
    held = [];
    clearTimeout(timer);
    state = "passing";
    return chunks;
  }

  function release(body?: Uint8Array): void {
    const chunks = stopHolding();
    const replaced = exchange.afterRender(response.statusCode, headers, body);
    if (replaced) {
      response.statusMessage = "";
      writeHead.call(response, replaced);
      state = "dropping";
    } else for (const chunk of chunks) Reflect.apply(write, response, [chunk]);
  }

  /** Called when the handler has settled its status and headers. */
  function start(): void {
    if (state !== "open") return;
    if (exchange.wantsBody(response.statusCode, headers)) state = "holding";
    else release();
  }

  /** A chunk as bytes, if it is being held and fits. Otherwise holding is over. */
  function fitting([chunk, encoding]: unknown[]): Uint8Array | undefined {
    start();
    if (state !== "holding") return undefined;
    const room = exchange.settings.maxBodyBytes - heldBytes;
    const data = (typeof chunk === "function" ? "" : (chunk ?? "")) as string | Uint8Array;
    if (data.length <= room) {
      const coding = typeof encoding === "string" ? (encoding as BufferEncoding) : "utf8";
      const bytes = typeof data === "string" ? Buffer.from(data, coding) : data;
      if (bytes.length <= room) return bytes;
    }
    release();
    return undefined;
  }

  /** Error handlers ask this to learn whether it is too late for an error page. */
  function seemSent(): void {
    const inherited = Object.getPrototypeOf(response);
    const get = () => state === "holding" || Reflect.get(inherited, "headersSent", response);
    Object.defineProperty(response, "headersSent", { configurable: true, get });
  }

  response.writeHead = (status: number, ...rest: unknown[]) => {
    if (state === "passing") return Reflect.apply(writeHead, response, [status, ...rest]);
    if (state !== "open") return response;
    response.statusCode = status;
    for (const arg of rest) {
      if (typeof arg === "string") response.statusMessage = arg;
      else if (arg) setAll(response, arg);
    }
    start();
    return (state as string) === "passing" ? writeHead.call(response, status) : response;
  };

  response.flushHeaders = () => {
    if (state === "open" || state === "holding") release();
    flushHeaders.call(response);
  };

  response.write = (...args: unknown[]) => {
    const bytes = fitting(args);
    if (state === "passing") return Reflect.apply(write, response, args);
    if (bytes) {
      // A copy, because the handler may reuse its buffer once it is called back.
      held.push(Buffer.from(bytes));
      heldBytes += bytes.length;
      if (!timer) seemSent();
      timer ??= setTimeout(release, HOLD_MS);
    }
    const callback = callbackOf(args);
    if (callback) setImmediate(callback);
    return true;
  };

  response.end = (...args: unknown[]) => {
    const bytes = fitting(args);
    if (bytes) release(joinBytes([...held, bytes]));
    if (state === "dropping") return Reflect.apply(end, response, [callbackOf(args)]);
    return Reflect.apply(end, response, bytes?.length ? [bytes, callbackOf(args)] : args);
  };

  return () => {
    stopHolding();
    if (response.writableEnded) return;
    // Half a page must not pass for a whole one.
    if (response.headersSent) return void response.destroy();
    response.statusMessage = "";
    response.writeHead(withoutBody(500, headers)).end();
  };
}
