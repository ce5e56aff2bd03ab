import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";
import type { Browser } from "playwright-core";
import { messageOf } from "../../errors.js";

const PROGRAMS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "chrome.exe"];

/** Requests are answered before they reach the network. These leave no way out for whatever is not a request. */
const NO_NETWORK = [
  "--host-resolver-rules=MAP * ~NOTFOUND",
  "--no-proxy-server",
  "--disable-quic",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
];

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** The browser is driven through a pipe, and exits when that closes: it cannot outlive a killed process. */
export async function launchBrowser(): Promise<Browser> {
  const { chromium } = await import("playwright-core").catch(() => {
    throw new Error(
      "render needs the package playwright-core. Install it beside Freshdex: npm install playwright-core",
    );
  });
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const executablePath = PROGRAMS.flatMap((name) => folders.map((folder) => join(folder, name))).find(isProgram);
  if (!executablePath) {
    throw new Error("render needs Chromium, and there is none on PATH. Install it, such as with: apt install chromium");
  }
  return chromium
    .launch({
      executablePath,
      args: [...NO_NETWORK, "--disable-gpu", "--blink-settings=imagesEnabled=false"],
      // Chromium has no sandbox for root.
      chromiumSandbox: process.getuid?.() !== 0,
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    })
    .catch((error: unknown) => {
      const message = messageOf(error);
      const cause = /sandbox(?:ing)? failed|No usable sandbox/i.test(message)
        ? "its sandbox does not work here. Install chromium-sandbox, or allow user namespaces"
        : message.split("\n", 1)[0];
      throw new Error(`render cannot start ${executablePath}: ${cause}`);
    });
}
