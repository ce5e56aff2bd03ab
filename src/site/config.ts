import { readFile } from "node:fs/promises";
import { dirname } from "node:path";
import { messageOf, UsageError } from "../errors.js";
import { type FleetSettings, parseFleetSettings } from "./fleet-settings.js";
import { fieldName, type Label, parseSiteSettings, type SiteSettings } from "./settings.js";

export interface Config {
  sites: SiteSettings[];
  fleet?: FleetSettings | undefined;
}

const TOP_FIELDS = ["sites", "database", "opensearch"];

/** Replaces `${VAR}` in values. Done after parsing, so that a variable's text is never read as YAML. */
function expand(value: unknown, path: PropertyKey[], label: Label): unknown {
  if (typeof value === "string") {
    return value.replace(/\$\{(\w+)\}/g, (_, name: string) => {
      const found = process.env[name];
      if (found !== undefined) return found;
      throw new UsageError(`${label(path)}: the environment variable ${name} is not set. Set it, or write the value.`);
    });
  }
  if (Array.isArray(value)) return value.map((item, index) => expand(item, [...path, index], label));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, expand(item, [...path, key], label)]));
}

async function readYaml(file: string): Promise<unknown> {
  const [{ parse }, { decodeBuffer }] = await Promise.all([import("yaml"), import("encoding-sniffer")]);
  const bytes = await readFile(file).catch((error: unknown) => {
    throw new UsageError(`--config: cannot read ${file} (${messageOf(error)}). Name a settings file that exists.`);
  });
  try {
    const text = decodeBuffer(bytes, { defaultEncoding: "utf-8", maxBytes: 4 });
    // Text pasted from a web page or a chat brings no-break spaces and code fences along.
    return parse(
      text
        .replace(/\r\n?/g, "\n")
        .replaceAll("\u00a0", " ")
        .replace(/^```.*/gm, ""),
      { logLevel: "error" },
    );
  } catch (error) {
    // The lines after the first quote the file, which may hold secrets.
    const problem = messageOf(error).split("\n", 1)[0]?.replace(/:$/, "");
    throw new UsageError(`${file}: ${problem}. Indent with spaces, and put values with * or \${ or ": " in quotes.`);
  }
}

export async function loadConfig(file: string): Promise<Config> {
  const label = (path: PropertyKey[]): string => `${file}: ${fieldName(path)}`;
  const top = expand((await readYaml(file)) ?? {}, [], label);
  if (typeof top !== "object" || top === null || Array.isArray(top)) {
    throw new UsageError(`${file}: the file must start with "sites:", followed by a list of sites.`);
  }
  const unknown = Object.keys(top).find((key) => !TOP_FIELDS.includes(key));
  if (unknown !== undefined)
    throw new UsageError(`${label([unknown])}: there is no such setting. Use one of: ${TOP_FIELDS.join(", ")}.`);
  const listed = (top as { sites?: unknown }).sites ?? [];
  if (!Array.isArray(listed))
    throw new UsageError(`${label(["sites"])}: must be a list. Start each site with "- name:".`);

  const sites = listed.map((site, index) =>
    parseSiteSettings(site, dirname(file), (path) => label(["sites", index, ...path])),
  );
  const repeated = sites.findIndex((site, index) => sites.findIndex(({ name }) => name === site.name) < index);
  if (repeated >= 0) {
    throw new UsageError(`${label(["sites", repeated, "name"])}: another site has this name. Give each its own.`);
  }
  const { database, opensearch } = top as Record<string, unknown>;
  return { sites, fleet: parseFleetSettings(database, opensearch, dirname(file), `${file}: `) };
}
