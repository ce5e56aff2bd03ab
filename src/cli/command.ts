// What all commands share: their common flags, the open instance, output and exit codes.
import { type Command, Option } from "commander";
import { UsageError } from "../errors.js";
import { type Freshdex, open, type RunReport } from "../index.js";
import { formatReport } from "./format.js";
import { clearLive, log, print, toJson } from "./terminal.js";

export const EXIT = { complete: 0, failed: 1, usage: 2, incomplete: 3, locked: 4 } as const;

export interface CommonFlags {
  data?: string;
  config?: string;
  json?: boolean;
}

export interface Invocation<Flags> {
  freshdex: Freshdex;
  args: string[];
  flags: Flags;
  /** Prints a result as JSON or for a person, as the flags ask. */
  show<Result>(result: Result, format: (result: Result) => string): Promise<void>;
}

export function addCommonFlags(command: Command): Command {
  return command
    .option("--data <dir>", "the data folder (default: .freshdex)")
    .option("--config <file>", "the settings file (default: freshdex.yaml, if there)")
    .option("--json", "print results as JSON");
}

/** `asJson` gives what `--json` prints when the data folder cannot be opened. */
export function action<Flags>(
  command: Command,
  work: (invocation: Invocation<Flags>) => Promise<void>,
  asJson?: (error: unknown) => unknown,
): void {
  addCommonFlags(command).action(async () => {
    const { data, config, json, ...flags } = command.optsWithGlobals<CommonFlags>();
    const freshdex = await open({ data, config }).catch(async (error: unknown) => {
      if (json && asJson && !(error instanceof UsageError)) await print(toJson(asJson(error)));
      throw error;
    });
    try {
      await work({
        freshdex,
        args: command.args,
        flags: flags as Flags,
        show: (result, format) => print(json ? toJson(result) : format(result)),
      });
    } finally {
      await freshdex.close();
    }
  });
}

export function wholeNumber(flag: string): (text: string) => number {
  return (text) => {
    if (/^\d{1,9}$/.test(text.trim())) return Number(text);
    throw new UsageError(`${flag}: ${JSON.stringify(text)} is not a whole number. Give one such as 10.`);
  };
}

export function parallelOption(): Option {
  return new Option("--parallel <n>", "how many sites to crawl at once (default: 4)").argParser((text) => {
    const count = wholeNumber("--parallel")(text);
    if (count === 0) throw new UsageError("--parallel: give 1 or more.");
    return count;
  });
}

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** With several sites, the exit code is that of the worst outcome. */
const WORST_FIRST: number[] = [EXIT.failed, EXIT.locked, EXIT.incomplete, EXIT.complete];

export async function showReport({ show }: Invocation<unknown>, report: RunReport): Promise<void> {
  clearLive();
  await show(report, formatReport);
  const code = report.outcome === "complete" && report.held > 0 ? EXIT.incomplete : EXIT[report.outcome];
  process.exitCode = WORST_FIRST.find((worst) => worst === code || worst === process.exitCode);
}

/** Aborted by the first Ctrl-C or SIGTERM. A later one ends the process, which loses nothing either. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  let stoppedAt = 0;
  const stop = (): void => {
    // npm passes on a Ctrl-C that the terminal has already sent to the whole process group.
    if (controller.signal.aborted && Date.now() - stoppedAt > 500) process.exit(EXIT.incomplete);
    if (controller.signal.aborted) return;
    stoppedAt = Date.now();
    log("Stopping.");
    controller.abort();
  };
  process.on("SIGINT", stop).on("SIGTERM", stop);
  return controller.signal;
}
