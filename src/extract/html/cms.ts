import type { Extraction } from "../types.js";
import type { Described } from "./metadata.js";
import type { Outline } from "./outline.js";
import { LOCKED } from "./roles.js";

type Verdict = Pick<Extraction, "whyNot" | "signIn">;

/** Recognises a page that a CMS shows with status 200 in the place of content. */
export function cmsStub({ classes }: Described, { regions }: Outline, kept: Uint8Array): Verdict | undefined {
  const has = (name: string) => ` ${classes} `.includes(` ${name} `);
  if (regions.some(({ roles, first, end }) => roles & LOCKED && kept.subarray(first, end).includes(1))) {
    return { whyNot: "it is protected by a password" };
  }
  if (has("mediawiki") && has("ns-special")) {
    // In any language, this class marks "Login required". A title that really is bad is not answered with 200.
    return has("mw-special-badtitle") ? { signIn: true } : { whyNot: "it is a special page of MediaWiki" };
  }
  if (!has("dokuwiki")) return undefined;
  if (has("mode_denied")) return { signIn: true };
  if (has("mode_index")) return { whyNot: "it is DokuWiki's list of pages" };
  return has("notfound") ? { whyNot: "DokuWiki has no such page" } : undefined;
}

/** The setting that is known to put `noindex, nofollow` on ordinary pages of this CMS. */
export function noindexHint({ generator = "", noindex, nofollow, canonical }: Described["page"]): string | undefined {
  if (!noindex || !nofollow) return undefined;
  // Only a page that exists and may be read has a canonical link.
  if (generator === "DokuWiki" && canonical) {
    return "DokuWiki marks pages edited in the last five days noindex: set its indexdelay option to 0.";
  }
  if (generator.startsWith("WordPress")) {
    return 'WordPress marks every page noindex while "Discourage search engines" is ticked under Settings, Reading.';
  }
  return undefined;
}
