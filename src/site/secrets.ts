import { UsageError } from "../errors.js";
import type { SiteSettings } from "./settings.js";

/** The value itself, or the environment variable that holds it. */
export type Secret = string | { env: string };

export function reveal(secret: Secret): string {
  if (typeof secret === "string") return secret;
  const value = process.env[secret.env];
  if (value) return value;
  throw new UsageError(`the environment variable ${secret.env}, which holds a credential of this site, is not set`);
}

export function revealAll(secrets: Record<string, Secret> = {}): [string, string][] {
  return Object.entries(secrets).map(([name, secret]) => [name, reveal(secret)]);
}

/** RFC 7617. */
export function basicAuthorization(username: Secret, password: Secret = ""): string {
  return `Basic ${Buffer.from(`${reveal(username)}:${reveal(password)}`).toString("base64")}`;
}

/** For settings that are about to be stored: they may name a secret's variable, but not hold its value. */
export function refuseLiteralSecrets({ auth = {}, proxy }: SiteSettings): void {
  const groups: Record<string, Record<string, Secret | undefined> | undefined> = {
    auth: { bearer: auth.bearer },
    "auth.basic": auth.basic,
    "auth.headers": auth.headers,
    "auth.cookies": auth.cookies,
    "auth.form.fields": auth.form?.fields,
    proxy: { username: proxy?.username, password: proxy?.password },
  };
  for (const [group, secrets = {}] of Object.entries(groups)) {
    const name = Object.keys(secrets).find((key) => typeof secrets[key] === "string");
    if (name === undefined) continue;
    throw new UsageError(
      `${group}.${name}: these settings are stored, so they cannot hold a credential. Put it in an environment variable and give { env: "NAME" }, or describe the site in a settings file.`,
    );
  }
}
