import { Console } from "node:console";
import { parentPort } from "node:worker_threads";
import { messageOf } from "../../errors.js";
import { Chain } from "./chain.js";

export type PluginCall = { id: number; method: keyof Chain; args: unknown[] };
export type PluginReply = { id: number } & ({ calling: string } | { result: unknown } | { failure: string });

// Standard output is for results alone.
globalThis.console = new Console(process.stderr);

const loaded = new Chain(() => {});

function reply(message: PluginReply): void {
  parentPort?.postMessage(message);
}

parentPort?.on("message", async ({ id, method, args }: PluginCall) => {
  const chain = new Chain((calling) => reply({ id, calling }), loaded);
  try {
    reply({ id, result: await Reflect.apply(chain[method], chain, args) });
  } catch (error) {
    reply({ id, failure: messageOf(error) });
  }
});
