import { once } from "node:events";
import { type Command, Option } from "commander";
import { messageOf } from "../errors.js";
import type { Progress, RunReport } from "../index.js";
import type { ServerOptions } from "../server/server.js";
import { action, type CommonFlags, EXIT, type Invocation, parallelOption, wholeNumber } from "./command.js";
import { addSiteFlags, type Flags, toOptions } from "./crawl-commands.js";
import { formatProgress, formatReport } from "./format.js";
import { clearLive, log, showLive, toJson } from "./terminal.js";

type Level = "info" | "warn" | "error";
type Logger = (level: Level, event: string, message: string, fields?: object) => void;
type ServeFlags = Flags & ServerOptions & { parallel?: number; log?: "text" | "json" };

/** A stop that takes longer is cut short, which loses nothing either. */
const STOP_MS = 15_000;

const logText: Logger = (level, _event, message) => log(`${new Date().toISOString()} ${level.padEnd(5)} ${message}`);

const logJson: Logger = (level, event, message, fields) =>
  log(toJson({ time: new Date().toISOString(), level, event, message, ...fields }));

function logReport(logger: Logger, report: RunReport): void {
  const { site, mode, outcome, message, added, updated, removed, held, errors } = report;
  const isTroubled = outcome !== "complete" || held + errors > 0;
  if (mode === "adaptive" && !isTroubled && added + updated + removed === 0) return;
  const counts = `${added} added, ${updated} updated, ${removed} removed, ${held} held, ${errors} failed`;
  const line = `${site}: ${mode} run ${outcome} in ${report.durationMs} ms (${counts}). ${message}`;
  logger(outcome === "failed" ? "error" : isTroubled ? "warn" : "info", "run", line, { ...report, message: line });
}

/** Aborted by Ctrl-C or SIGTERM, after which the process has a bounded time to live. */
function shutdownSignal(logger: Logger): AbortSignal {
  const controller = new AbortController();
  const stop = (signal: string): void => {
    if (controller.signal.aborted) return;
    logger("info", "stopping", "Stopping.", { signal });
    setTimeout(() => {
      logger("error", "error", `Did not stop within ${STOP_MS / 1000} s. Runs resume at the next start.`);
      process.exit(EXIT.failed);
    }, STOP_MS).unref();
    controller.abort();
  };
  process.on("SIGINT", stop).on("SIGTERM", stop);
  return controller.signal;
}

function formatGreeting({ url, adminToken }: { url: string; adminToken: string | undefined }): string {
  const token = adminToken ? `\nAdmin token: ${adminToken}\n(Shown only now. "freshdex key admin" prints it.)` : "";
  return `Search is at ${url}/\nThe admin is at ${url}/admin${token}`;
}

async function serve({ freshdex, args, flags: all, show }: Invocation<ServeFlags>, json: boolean): Promise<void> {
  const { port, host, publicUrl, rateLimit, trustProxy, parallel, log: format, ...given } = all;
  const flags = toOptions(given);
  const namesOne = args.length > 0 || Object.keys(flags).length > 0;
  if (namesOne) await freshdex.check(args[0], flags);

  const logger = (format ?? (json ? "json" : "text")) === "json" ? logJson : logText;
  const onError = (message: string): void => logger("error", "error", message);
  const signal = shutdownSignal(logger);
  const stopped = once(signal, "abort");
  const { startServer } = await import("../server/server.js");
  const server = await startServer(freshdex, { port, host, publicUrl, rateLimit, trustProxy, onError });
  const { url } = server;
  const keepFresh = (): Promise<void> => freshdex.keepFresh({ parallel, onError, signal });
  try {
    // Only once the port is ours, or a start that fails would use up the one showing.
    await show({ url, adminToken: await freshdex.keys.createAdmin() }, formatGreeting);
    logger("info", "listening", `Serving ${url}/ until Ctrl-C.`, { url });
    freshdex.onReport((report) => logReport(logger, report));
    if (namesOne) {
      const onProgress = (progress: Progress): void => {
        if (logger === logText) showLive(formatProgress(progress));
        // The schedule starts once this run has its site, or it would start the same run.
        // A failure to start it is met again below.
        keepFresh().catch(messageOf);
      };
      const report = await freshdex.crawl(args[0], { ...flags, signal, onProgress });
      clearLive();
      await show(report, formatReport);
    }
    await keepFresh();
    for (const { name } of (await freshdex.sites()).filter((site) => site.private)) {
      const advice = `Search it with the key that "freshdex key search ${name}" prints: ${url}/?key=KEY`;
      logger("info", "private", `${name} is private. ${advice}`, { site: name });
    }
    await stopped;
  } finally {
    await server.close();
    await freshdex.close();
  }
  logger("info", "stopped", "Stopped.");
}

export function addServeCommand(program: Command): void {
  const command = program
    .command("serve")
    .description("serve search and keep every site fresh; with a URL, crawl it first")
    .argument("[url|site]", "a start URL or a site's name")
    .option("--port <n>", "the port to listen on", wholeNumber("--port"), 7373)
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option("--public-url <url>", "where visitors reach it behind a reverse proxy, with any path prefix")
    .option(
      "--rate-limit <n>",
      "requests a minute for each client; 0 for no limit (default: 1200)",
      wholeNumber("--rate-limit"),
    )
    .option("--trust-proxy", "believe X-Forwarded-For from any address, not only from this machine")
    .addOption(parallelOption())
    .addOption(new Option("--log <format>", "the log on stderr (default: json with --json)").choices(["text", "json"]));
  action<ServeFlags>(addSiteFlags(command), (invocation) =>
    serve(invocation, command.optsWithGlobals<CommonFlags>().json === true),
  );
}
