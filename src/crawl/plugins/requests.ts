import { messageOf } from "../../errors.js";
import type { Fetcher } from "../../fetch/types.js";
import { originOf } from "../../site/url.js";
import type { PluginHost } from "./host.js";

/** Lets plug-ins edit the requests to the site's own origins. What they add goes nowhere else. */
export function editedBy(
  plugins: PluginHost,
  fetch: Fetcher["fetch"],
  isOwn: (origin: string) => boolean,
): Fetcher["fetch"] {
  if (!plugins.has("request")) return fetch;
  return async (request) => {
    if (!isOwn(originOf(request.url))) return fetch(request);
    try {
      return await fetch({ ...request, ...(await plugins.call("request", [request.url, request.headers ?? {}])) });
    } catch (error) {
      return { kind: "failure", cause: "stopped", message: messageOf(error) };
    }
  };
}
