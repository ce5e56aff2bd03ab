import type { Region } from "./outline.js";
import { ARTICLE, FORM, MARGIN, STORY_BODY, TRIMMING } from "./roles.js";
import { proseChars, type Selection } from "./selection.js";

/** With less running text, a page that calls itself an article is more likely a listing or a landing page. */
const STORY_CHARS = 500;

/** Takes comments, teasers and the like off a news story or blog post. */
export function trimStory(selection: Selection, regions: Region[]): void {
  let prose = selection.measure(proseChars);
  if (prose(selection.all) < STORY_CHARS) return;
  const title = selection.find((line) => line.level === 1);

  const isStory = (region: Region) =>
    (region.first <= title && title < region.end && prose(region) >= STORY_CHARS) ||
    ((region.roles | region.holds) & STORY_BODY && prose(region) > prose(selection.all) / 4) ||
    prose(region) > 0.8 * prose(selection.all);
  selection.drop(regions.filter((region) => region.roles & (TRIMMING | FORM | MARGIN) && !isStory(region)));

  prose = selection.measure(proseChars);
  const body = regions.findLast(
    (region) => region.roles & (ARTICLE | STORY_BODY) && prose(region) > 0.6 * prose(selection.all),
  );
  if (!body) return;
  // The summary and byline stand between the title and the body.
  selection.keepOnly([{ first: title < 0 ? body.first : Math.min(title, body.first), end: body.end }]);
}
