// What the CMS helpers share. Each serves one of Debian's packages from a scratch folder, and changes nothing outside it.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { promisify } from "node:util";
import { findProgram, needs } from "../support/programs.js";

/** PHP sends no mail, and has none of the means by which a CMS asks for updates or pings other sites. */
const OFFLINE = [
  "sendmail_path=/bin/true",
  "allow_url_fopen=0",
  "disable_functions=curl_exec,curl_multi_exec,fsockopen,pfsockopen,stream_socket_client,gethostbyname,gethostbyaddr",
].flatMap((setting) => ["-d", setting]);

export const run = promisify(execFile);

/** Like `needs`, for a package that installs a folder under /usr/share rather than a program. */
export function needsPackage(name, ...programs) {
  return needs("php", ...programs, ...(existsSync(`/usr/share/${name}/index.php`) ? [] : [name]));
}

export async function php(args, { input = "", ...options } = {}) {
  const running = run(findProgram("php"), [...OFFLINE, ...args], options);
  running.child.stdin.end(input);
  return (await running).stdout;
}

/** Starts a server that lives as long as the test, and waits for it to print `ready`. Resolves to the match. */
export function startServer(t, program, args, ready, env = {}) {
  const child = spawn(findProgram(program), args, {
    stdio: ["ignore", "ignore", "pipe"],
    env: { ...process.env, ...env },
  });
  const exited = once(child, "exit");
  t.after(async () => {
    child.kill("SIGKILL");
    await exited;
  });
  const server = { output: "" };
  return new Promise((resolve, reject) => {
    exited.then(() => reject(new Error(`${program} did not start:\n${server.output}`)), reject);
    child.stderr.on("data", (chunk) => {
      server.output += chunk;
      server.match ??= ready.exec(server.output);
      if (server.match) resolve(server);
    });
  });
}

/** PHP's own web server on a free loopback port. `args` name the document root, and perhaps a router script. */
export async function servePhp(t, args, env) {
  const flags = [...OFFLINE, "-d", "opcache.revalidate_freq=0", "-S", "127.0.0.1:0", ...args];
  const server = await startServer(t, "php", flags, /\((http:\S+)\) started/, env);
  const origin = server.match[1];
  return {
    origin,
    url: `${origin}/`,
    /** Path and query of each request so far, by the server's own account. */
    requested: () => [...server.output.matchAll(/\]: GET (\S+)/g)].map(([, path]) => path),
  };
}
