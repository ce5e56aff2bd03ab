// Debian's MediaWiki on loopback, on SQLite, under /mediawiki/ as the package serves it.
import { appendFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "../support/site.js";
import { needsPackage, php, servePhp } from "./php.js";

const HOME = "/usr/share/mediawiki";

export const needsMediaWiki = () => needsPackage("mediawiki");

export async function startMediaWiki(t) {
  const [root, data] = [scratch(), scratch()];
  const settings = join(data, "LocalSettings.php");
  symlinkSync(HOME, join(root, "mediawiki"));
  const site = await servePhp(t, ["-t", root], { MW_CONFIG_FILE: settings });
  const maintain = (script, args, input) =>
    php([`${HOME}/maintenance/${script}.php`, ...args], { input, env: { ...process.env, MW_CONFIG_FILE: settings } });
  const configure = (code) => appendFileSync(settings, `\n${code}\n`);

  const places = ["--dbpath", data, "--confpath", data, "--server", site.origin, "--scriptpath", "/mediawiki"];
  await maintain("install", ["--dbtype", "sqlite", ...places, "--pass", "only-for-this-test", "Bird Wiki", "Admin"]);
  configure(`$wgCacheDirectory = '${data}/cache'; $wgUploadDirectory = '${data}/images'; $wgPingback = false;`);
  // Or a link to a new page stays red until a background job has run.
  configure("$wgParserCacheType = CACHE_NONE;");
  return {
    ...site,
    url: `${site.origin}/mediawiki/`,
    configure,
    edit: (title, text) => maintain("edit", ["--user", "Admin", title], text),
    remove: (title) => maintain("deleteBatch", [], title),
  };
}
