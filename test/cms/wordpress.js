// Debian's WordPress on loopback, with a MariaDB of its own that listens on a socket file only.
import { mkdirSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { scratch } from "../support/site.js";
import { needsPackage, php, run, servePhp, startServer } from "./php.js";

export const needsWordPress = () => needsPackage("wordpress", "mariadbd");

/** Does the work of the rewrite rules: what is no file goes to index.php, robots.txt and the sitemaps included. */
const ROUTER = `<?php
$path = __DIR__ . parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH);
if (is_file($path) || is_file("$path/index.php") && realpath($path) != __DIR__) return false;
register_shutdown_function(fn() => error_log('[' . http_response_code() . "]: GET {$_SERVER['REQUEST_URI']}"));
$_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = '/index.php';
unset($_SERVER['PATH_INFO']);
require __DIR__ . '/index.php';`;

const config = (origin, socket) => `<?php
define('DB_NAME', 'wordpress');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:${socket}');
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', '${origin}');
define('WP_SITEURL', '${origin}');
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';`;

async function startDatabase(t) {
  const folder = scratch();
  const socket = join(folder, "socket");
  mkdirSync(join(folder, "wordpress"));
  const flags = ["--no-defaults", "--skip-networking", "--skip-grant-tables", "--innodb-flush-log-at-trx-commit=0"];
  const places = [`--datadir=${folder}`, `--socket=${socket}`, `--user=${userInfo().username}`];
  await startServer(t, "mariadbd", [...flags, ...places], /ready for connections/);
  return socket;
}

/**
 * A new blog with pretty permalinks, for the length of a test. `root` is its own copy of the files, so a test may add
 * to wp-content/mu-plugins. `evaluate` runs PHP with WordPress loaded, and gives what it prints.
 */
export async function startWordPress(t, { title = "Field Notes" } = {}) {
  const root = join(scratch(), "wordpress");
  const [socket] = await Promise.all([startDatabase(t), run("cp", ["-rL", "/usr/share/wordpress", root])]);
  writeFileSync(join(root, "router.php"), ROUTER);
  const site = await servePhp(t, ["-t", root, join(root, "router.php")]);
  writeFileSync(join(root, "wp-config.php"), config(site.origin, socket));

  const evaluate = (code, before = "") =>
    php([], {
      cwd: root,
      input: `<?php $_SERVER['HTTP_HOST'] = '${new URL(site.origin).host}'; ${before} require 'wp-load.php'; ${code}`,
    });
  await evaluate(
    `require 'wp-admin/includes/upgrade.php';
    wp_install('${title}', 'admin', 'admin@example.com', true);
    update_option('permalink_structure', '/%year%/%monthnum%/%postname%/');`,
    "define('WP_INSTALLING', true);",
  );
  await evaluate("flush_rewrite_rules(false);");
  return { ...site, root, evaluate };
}
