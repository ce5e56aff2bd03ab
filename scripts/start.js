// `npm start -- [URL] [flags]`: sets the clone up and becomes `freshdex serve`, for the demo site if no URL is given.
import "./setup.js";
import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { BIN, ROOT } from "./run.js";

const DEMO_FOLDER = join(ROOT, ".cache/demo");

const args = process.argv.slice(2);
// Only the flags that may go with the demo are declared. Any other value is left for the command to judge.
const text = { type: "string" };
const { values, positionals } = parseArgs({
  args,
  strict: false,
  options: {
    port: text,
    host: text,
    data: text,
    concurrency: text,
    config: text,
    help: { type: "boolean", short: "h" },
  },
});

if (positionals.length === 0 && !values.config && !values.help) {
  const { serveDemoSite } = await import("./demo-site.js");
  const url = await serveDemoSite();
  console.error(`No URL was given, so this is the demo site, ${url}. For your own: npm start -- https://example.com/`);
  args.unshift(url);
  if (typeof values.data === "string") args.push("--data", resolve(values.data));
  // In a folder of its own, the demo sees neither the user's data folder nor their settings file.
  mkdirSync(DEMO_FOLDER, { recursive: true });
  process.chdir(DEMO_FOLDER);
}

// The command runs in this process, so signals and the exit code are its own.
process.argv = [process.execPath, BIN, "serve", ...args];
await import(pathToFileURL(BIN).href);
