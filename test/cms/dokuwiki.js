// Debian's DokuWiki on loopback, with its configuration and pages in a scratch folder.
import { appendFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratch } from "../support/site.js";
import { needsPackage, servePhp } from "./php.js";

const DATA_FOLDERS = "attic cache index locks log media media_attic media_meta meta pages tmp".split(" ");

export const needsDokuWiki = () => needsPackage("dokuwiki");

export async function startDokuWiki(t) {
  const [conf, data] = [scratch(), scratch()];
  for (const name of DATA_FOLDERS) mkdirSync(join(data, name));
  writeFileSync(join(conf, "local.php"), `<?php $conf['title'] = 'Team Wiki'; $conf['savedir'] = '${data}';\n`);
  appendFileSync(join(conf, "local.php"), "$conf['updatecheck'] = 0; $conf['dnslookups'] = 0; $conf['useacl'] = 1;\n");
  writeFileSync(join(conf, "acl.auth.php"), "* @ALL 8\nstaff:* @ALL 0\n");
  writeFileSync(join(conf, "users.auth.php"), "");
  writeFileSync(join(conf, "first.php"), `<?php define('DOKU_CONF', '${conf}/');`);
  const site = await servePhp(t, ["-d", `auto_prepend_file=${conf}/first.php`, "-t", "/usr/share/dokuwiki"]);

  const fileOf = (id) => join(data, "pages", `${id.replaceAll(":", "/")}.txt`);
  return {
    ...site,
    configure: (code) => appendFileSync(join(conf, "local.php"), `${code}\n`),
    /** Pages are plain files, which DokuWiki allows to be edited from outside. */
    edit(id, text) {
      mkdirSync(dirname(fileOf(id)), { recursive: true });
      writeFileSync(fileOf(id), text);
    },
    remove: (id) => rmSync(fileOf(id)),
  };
}
