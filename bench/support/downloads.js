// The sites and peers, each fetched on first use.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { CACHE } from "../../test/support/conda.js";
import { findProgram } from "../../test/support/programs.js";

const PAGEFIND_VERSION = "1.6.0";

/** `hasTargets` marks the site for which the speed and size targets are stated. */
export const SITES = {
  openjdk: { debianPackage: "openjdk-17-doc", folder: "openjdk-17-jre-headless/api", hasTargets: true },
  postgresql: { debianPackage: "postgresql-doc-15", folder: "postgresql-doc-15/html" },
  python: { debianPackage: "python3.11-doc", folder: "python3.11/html" },
  linux: { debianPackage: "linux-doc-6.1", folder: "linux-doc-6.1/html" },
  handbook: { debianPackage: "debian-handbook", folder: "debian-handbook/html" },
  django: { debianPackage: "python-django-doc", folder: "python-django-doc/html" },
  pdfs: { debianPackage: "texlive-latex-recommended-doc", folder: "texlive-doc/latex" },
};

/** The Debian package of each program that the benchmark runs. */
const PACKAGE_OF = { nginx: "nginx", apache2: "apache2-bin", wget2: "wget2", omindex: "xapian-omega", time: "time" };

function inCache(command, args) {
  execFileSync(command, args, { cwd: CACHE, stdio: ["ignore", 2, 2] });
}

/** Fills a folder of the cache once. It takes its name only when whole, so an interrupted download starts over. */
function cached(name, fill) {
  const folder = join(CACHE, name);
  if (existsSync(folder)) return folder;
  const partial = `${folder}.partial`;
  rmSync(partial, { recursive: true, force: true });
  mkdirSync(partial, { recursive: true });
  fill(partial);
  renameSync(partial, folder);
  return folder;
}

export function siteFolder(name) {
  const { debianPackage, folder } = SITES[name];
  const archive = () =>
    readdirSync(CACHE).find((file) => file.startsWith(`${debianPackage}_`) && file.endsWith(".deb"));
  const unpacked = cached(debianPackage, (target) => {
    if (!archive()) inCache("apt-get", ["download", debianPackage]);
    inCache("dpkg", ["-x", archive(), target]);
  });
  return join(unpacked, "usr/share/doc", folder);
}

export function pagefindProgram() {
  const installed = cached(`pagefind-${PAGEFIND_VERSION}`, (target) =>
    inCache("npm", ["install", "--prefix", target, "--no-audit", "--no-fund", `pagefind@${PAGEFIND_VERSION}`]),
  );
  return join(installed, "node_modules/.bin/pagefind");
}

/** Installs the Debian programs that are missing when run by root, and otherwise says how to. */
export function requirePrograms() {
  const missing = Object.entries(PACKAGE_OF).flatMap(([program, name]) => (findProgram(program) ? [] : [name]));
  if (missing.length === 0) return;
  if (process.getuid() !== 0) {
    console.error(`The benchmark needs more programs: sudo apt-get install ${missing.join(" ")}`);
    process.exit(2);
  }
  const options = { stdio: ["ignore", 2, 2], env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" } };
  execFileSync("apt-get", ["update", "-q"], options);
  execFileSync("apt-get", ["install", "-qy", "--no-install-recommends", ...missing], options);
}
