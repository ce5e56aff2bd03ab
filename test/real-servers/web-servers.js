// Debian's nginx and Apache on a free loopback port, for the tests and the benchmark. Each runs as one process in the
// foreground with a configuration of its own, and keeps its defaults for everything that concerns validators.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, truncate, writeFile } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { findProgram } from "../support/programs.js";

const START_TIMEOUT_MS = 20_000;
const APACHE_MODULES = ["mpm_event", "authz_core", "dir", "mime", "filter", "deflate"];

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

async function isListening(port) {
  const socket = connect(port, "127.0.0.1");
  try {
    await once(socket, "connect");
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

function parseLogLine(line) {
  const [status, bytes, encoding, lastModified, path] = line.split("|");
  return { status: Number(status), bytes: Number(bytes), gzipped: encoding === "gzip", lastModified, path };
}

async function start(program, flags, configure) {
  const folder = await mkdtemp(join(tmpdir(), `freshdex-${program}-`));
  const [config, log] = [join(folder, "server.conf"), join(folder, "access.log")];
  const port = await freePort();
  await writeFile(config, configure({ folder, port, log }));

  const child = spawn(findProgram(program), [...flags, config], { stdio: ["ignore", "ignore", "inherit"] });
  const exited = once(child, "exit");
  async function close() {
    child.kill("SIGKILL");
    await exited;
    await rm(folder, { recursive: true, force: true });
  }

  const deadline = Date.now() + START_TIMEOUT_MS;
  while (!(await isListening(port))) {
    if (child.exitCode !== null || Date.now() > deadline) {
      await close();
      throw new Error(`${program} did not start; its output above says why.`);
    }
    await sleep(20);
  }

  return {
    url: `http://127.0.0.1:${port}/`,
    /** The responses sent since the last call, by the server's own account. */
    async takeResponses() {
      const lines = (await readFile(log, "utf8")).split("\n").filter(Boolean);
      await truncate(log);
      return lines.map(parseLogLine);
    },
    close,
  };
}

export function startNginx(root, { gzip = false, autoindex = false } = {}) {
  return start(
    "nginx",
    ["-e", "stderr", "-c"],
    ({ folder, port, log }) => `
daemon off;
master_process off;
pid "${folder}/pid";
events {}
http {
  ${["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((use) => `${use}_temp_path "${folder}/${use}";`).join(" ")}
  types { text/html html; text/css css; text/plain txt; text/javascript js; image/png png; image/svg+xml svg; }
  default_type application/octet-stream;
  sendfile on;
  gzip ${gzip ? "on" : "off"};
  autoindex ${autoindex ? "on" : "off"};
  log_not_found off;
  log_format fields '$status|$body_bytes_sent|$sent_http_content_encoding|$sent_http_last_modified|$uri';
  access_log "${log}" fields;
  server { listen 127.0.0.1:${port}; root "${root}"; }
}
`,
  );
}

/** Apache with mod_deflate. Started by root it serves as nobody, so everyone must be able to read `root`. */
export function startApache(root) {
  return start(
    "apache2",
    ["-X", "-f"],
    ({ folder, port, log }) => `
ServerRoot "${folder}"
DefaultRuntimeDir "${folder}"
PidFile "${folder}/pid"
${APACHE_MODULES.map((name) => `LoadModule ${name}_module /usr/lib/apache2/modules/mod_${name}.so`).join("\n")}
User #65534
Group #65534
ServerName 127.0.0.1
Listen 127.0.0.1:${port}
DocumentRoot "${root}"
TypesConfig /dev/null
AddType text/html .html
AddOutputFilterByType DEFLATE text/html
ErrorLog "${folder}/error.log"
CustomLog "${log}" "%>s|%B|%{Content-Encoding}o|%{Last-Modified}o|%U"
`,
  );
}
