import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { connect, type Socket } from "node:net";
import { messageOf } from "../errors.js";
import type { ProxySettings } from "../site/access-settings.js";
import { basicAuthorization } from "../site/secrets.js";
import { PROXY_FAILED, PROXY_REFUSED, PROXY_WANTS_CREDENTIALS } from "./failure.js";
import type { HttpProxy } from "./types.js";

export function createProxy({ url, username, password }: ProxySettings): HttpProxy {
  const { hostname, host, port } = new URL(url);
  const headers: Record<string, string> =
    username === undefined ? {} : { "proxy-authorization": basicAuthorization(username, password) };

  /** RFC 9110 §9.3.6. Gives the proxy's status. */
  async function tunnel(socket: Socket, origin: URL): Promise<number> {
    const path = `${origin.hostname}:${origin.port || 443}`;
    const asking = request({
      method: "CONNECT",
      path,
      headers: { ...headers, host: path, connection: "keep-alive" },
      createConnection: () => socket,
    });
    const [response] = (await once(asking.end(), "connect")) as [IncomingMessage];
    return response.statusCode ?? 0;
  }

  async function prepare(socket: Socket, origin: URL): Promise<void> {
    const status = await once(socket, "connect")
      .then(() => (origin.protocol === "https:" ? tunnel(socket, origin) : 200))
      .catch((error: unknown) => {
        const message = `the proxy ${host} cannot be reached: ${messageOf(error) || "no connection"}`;
        throw Object.assign(new Error(message), { code: PROXY_FAILED });
      });
    if (status < 300) return;
    socket.destroy();
    const message =
      status === 407 ? PROXY_WANTS_CREDENTIALS : `the proxy ${host} answers HTTP ${status} for ${origin.host}`;
    throw Object.assign(new Error(message), { code: status < 500 ? PROXY_REFUSED : PROXY_FAILED });
  }

  return {
    headers,
    open(origin) {
      const socket = connect({ host: hostname.replace(/^\[|\]$/g, ""), port: Number(port || 80), noDelay: true });
      return { socket, ready: prepare(socket, origin) };
    },
  };
}
