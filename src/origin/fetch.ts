import { joinBytes } from "./digest.js";
import { exchanges } from "./exchange.js";
import { HOLD_MS, type Options } from "./options.js";

type Body = ConstructorParameters<typeof Response>[0];

/** Reads a body to its end, or until it proves long or slow. `body` gives all of it either way. */
async function hold(stream: ReadableStream<Uint8Array>, maxBytes: number): Promise<{ body: Body; whole?: Uint8Array }> {
  const reader = stream.getReader();
  const chunks: Uint8Array[] = [];
  let timer: ReturnType<typeof setTimeout> | undefined;
  let reading = reader.read();
  try {
    // The wait starts at the first byte: until then the client would have had nothing to show.
    let result: Awaited<typeof reading> | undefined = await reading;
    const late = new Promise<undefined>((resolve) => {
      timer = setTimeout(resolve, HOLD_MS, undefined);
    });
    for (
      let bytes = 0;
      result && !result.done;
      result = bytes > maxBytes ? undefined : await Promise.race([reading, late])
    ) {
      chunks.push(result.value);
      bytes += result.value.length;
      reading = reader.read();
    }
    if (result) {
      const whole = joinBytes(chunks);
      return { body: whole as Body, whole };
    }
  } finally {
    clearTimeout(timer);
  }
  // The failure of a read that nobody waits for yet must not be an unhandled rejection; `pull` reports it.
  reading.catch(() => {});
  let pending: typeof reading | undefined = reading;
  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      for (const chunk of chunks.splice(0)) controller.enqueue(chunk);
    },
    async pull(controller) {
      const { done, value } = await (pending ?? reader.read());
      pending = undefined;
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: (reason) => reader.cancel(reason),
  });
  return { body };
}

/** The headers of a response from `fetch` or `Response.redirect` cannot be changed. */
function editable(response: Response): Response {
  try {
    response.headers.delete("x-freshdex");
    return response;
  } catch {
    return new Response(response.body, response);
  }
}

/**
 * Wraps a Fetch-style handler: a Next.js route handler, Hono's `app.fetch`, a worker. `lookup` gets the handler's
 * arguments. What the handler throws is left to the framework, which may use exceptions to redirect.
 */
export function forFetch<Args extends [request: Request, ...rest: unknown[]]>(
  options: NoInfer<Options<Args>>,
  handler: (...args: Args) => Response | Promise<Response>,
): (...args: Args) => Promise<Response> {
  const begin = exchanges(options);
  return async (...args) => {
    const [{ method, headers: asked }] = args;
    const exchange = await begin({ method, header: (name) => asked.get(name) ?? undefined }, args);
    const early = new Map<string, string>();
    const answered = exchange.beforeRender(early);
    if (answered) return new Response(null, { status: answered, headers: Object.fromEntries(early) });

    const rendered = await handler(...args);
    const stream = exchange.wantsBody(rendered.status, rendered.headers) && rendered.body;
    const held = stream ? await hold(stream, exchange.settings.maxBodyBytes) : undefined;
    const response = held ? new Response(held.body, rendered) : editable(rendered);
    const replaced = exchange.afterRender(response.status, response.headers, held?.whole);
    if (!replaced) return response;
    response.body?.cancel().catch(exchange.settings.onError);
    return new Response(null, { status: replaced, headers: response.headers });
  };
}
