import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";

/** Debian keeps servers in sbin, which is not on an ordinary user's PATH. */
const SBIN = ["/usr/local/sbin", "/usr/sbin", "/sbin"];

function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** The full path of an installed program, or undefined. */
export function findProgram(name) {
  const folders = [...(process.env.PATH ?? "").split(delimiter).filter(Boolean), ...SBIN];
  return folders.map((folder) => join(folder, name)).find(isExecutable);
}

/**
 * Options for a test or suite that needs other programs: `test("...", needs("nginx"), ...)`. It is skipped, with the
 * reason, when one is missing; with FRESHDEX_REQUIRE_PROGRAMS=1 it fails instead.
 */
export function needs(...names) {
  const missing = names.filter((name) => !findProgram(name));
  if (missing.length === 0) return {};
  const reason = `skipped: ${missing.join(", ")} not installed`;
  if (process.env.FRESHDEX_REQUIRE_PROGRAMS === "1") throw new Error(`FRESHDEX_REQUIRE_PROGRAMS=1, but ${reason}`);
  return { skip: reason };
}

/** Starts the installed Chromium under Playwright, which turns its background traffic off. */
export async function launchChromium() {
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath: findProgram("chromium"), args: ["--disable-quic"] });
}
