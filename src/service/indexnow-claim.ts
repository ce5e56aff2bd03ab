// What an IndexNow submission claims, as far as that can be judged without asking the site.
import { LIMITS } from "../limits.js";
import { folderOf } from "../site/scope.js";
import { normalizeUrl, pathOf } from "../site/url.js";

export interface Submission {
  host?: string;
  key: string;
  keyLocation?: string | null;
  urlList: readonly string[];
}

/** In the protocol's own statuses. */
export interface Verdict {
  status: 200 | 400 | 403 | 422 | 429;
  message: string;
}

export interface Claim {
  /** With its port, if that is not the usual one. Http and https may be mixed. */
  host: string;
  keyPath: string;
  paths: string[];
}

function parse(href: string): { host: string; path: string } | null {
  const url = href.length > LIMITS.urlChars ? null : normalizeUrl(href);
  return url ? { host: new URL(url).host, path: pathOf(url) } : null;
}

/** Some clients send the site's address less its scheme, folder and all, and some leave out the port. */
function isHost(given: string, host: string): boolean {
  const [named, own] = [given, host].map((each) => URL.parse(each.includes("://") ? each : `http://${each}`));
  return named?.hostname === own?.hostname;
}

export function claimOf({ host: given, key, keyLocation, urlList }: Submission): Claim | Verdict {
  const unfit = (message: string): Verdict => ({ status: 422, message });
  if (!/^[a-z\d-]{8,128}$/i.test(key)) return unfit("key: write it with 8 to 128 letters, digits and dashes.");
  const urls = urlList.map(parse).filter((url) => url !== null);
  const host = urls[0]?.host;
  if (!host || urls.length < urlList.length) return { status: 400, message: "url: give whole http or https URLs." };
  if (urls.some((url) => url.host !== host) || (given !== undefined && !isHost(given, host))) {
    return unfit("url: every URL must be on the one host.");
  }
  const keyFile = keyLocation ? parse(keyLocation) : { host, path: `/${key}.txt` };
  // Anyone may have this requested. And servers decode an escaped slash, which would hide the file's true folder.
  if (keyFile?.host !== host || !/^[^?;]*\.txt$/i.test(keyFile.path) || /%2F|%5C/.test(keyFile.path)) {
    return unfit("keyLocation: give the URL of a .txt file on the same host.");
  }
  const folder = folderOf(`http://${host}${keyFile.path}`);
  const paths = urls.map(({ path }) => path);
  if (paths.some((path) => !path.startsWith(folder))) return unfit(`url: the key file speaks only for ${folder}.`);
  return { host, keyPath: keyFile.path, paths };
}
