// One small site description, served through each adapter by the real framework.
// `render(request)` returns { status, headers, body }, where body is a string or an async iterable of strings.
import { once } from "node:events";
import { createServer, request as httpRequest } from "node:http";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { getRequestListener } from "@hono/node-server";
import express from "express";
import fastify from "fastify";
import { Hono } from "hono";
import { forExpress, forFastify, forFetch, forNode } from "../../dist/origin/index.js";

async function writeTo(response, body) {
  if (typeof body === "string") return response.end(body);
  for await (const chunk of body) if (!response.write(chunk)) await once(response, "drain");
  response.end();
}

function fetchHandler(render) {
  return async (request) => {
    const { status = 200, headers, body } = await render(request);
    const content = typeof body === "string" ? body : ReadableStream.from(body).pipeThrough(new TextEncoderStream());
    return new Response(content, { status, headers });
  };
}

/** Each returns a node:http request listener. */
export const ADAPTERS = {
  "node:http": (options, render) =>
    forNode(options, async (request, response) => {
      const { status = 200, headers, body } = await render(request);
      await writeTo(response.writeHead(status, headers), body);
    }),
  Express: (options, render) =>
    express()
      .set("env", "test")
      .use(forExpress(options), async (request, response) => {
        const { status = 200, headers = {}, body } = await render(request);
        response.status(status).set(headers);
        await (typeof body === "string" ? response.send(body) : writeTo(response, body));
      }),
  async Fastify(options, render) {
    const app = fastify().all("/*", { preHandler: forFastify(options) }, async (request, reply) => {
      const { status = 200, headers = {}, body } = await render(request);
      reply.code(status).headers(headers);
      return typeof body === "string" ? body : Readable.from(body);
    });
    await app.ready();
    return app.routing;
  },
  Hono(options, render) {
    const page = forFetch(options, fetchHandler(render));
    const app = new Hono().all("*", (c) => page(c.req.raw)).onError((_, c) => c.text("failed", 500));
    return getRequestListener(app.fetch, { overrideGlobalObjects: false });
  },
};

/** Serves a listener until the test ends. `ask` sends exactly the headers given, which `fetch` does not. */
export async function serve(t, listener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  async function open(headers = {}, { method = "GET", path = "/" } = {}) {
    const [response] = await once(httpRequest(url + path, { method, headers }).end(), "response");
    return response;
  }
  async function ask(headers, options) {
    const response = await open(headers, options);
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }
  return { url, open, ask };
}
