import { isLinked, type Line, type Outline, type Region } from "./outline.js";
import { ARTICLE, CHOSEN, FURNITURE, HIDDEN, IGNORED, MAIN, MARGIN, NAVIGATION, SECTION } from "./roles.js";
import { chars, proseChars, Selection } from "./selection.js";
import { trimStory } from "./story.js";

/** More running text than a banner or sidebar is likely to hold. */
const LONG_TEXT_CHARS = 1000;

/** Chooses the lines of the main text. Where in doubt, a line stays. */
export function selectMainText({ lines, regions }: Outline, isStory: boolean): Selection {
  const selection = new Selection(lines);
  const withRole = (role: number) => regions.filter((region) => region.roles & role && region.end > region.first);
  selection.drop(withRole(IGNORED));
  const chosen = withRole(CHOSEN);
  if (chosen.length > 0) {
    selection.keepOnly(chosen);
    selection.drop(withRole(HIDDEN).filter((region) => region.within & CHOSEN && !(region.holds & CHOSEN)));
    return selection;
  }

  dropHidden(selection, withRole(HIDDEN));
  const visible = selection.kept.slice();
  const title = selection.find((line) => isTitle(line) && !isLinked(line));
  const hasMain = narrowToMain(selection, withRole(MAIN));
  dropFurniture(selection, withRole(MARGIN | FURNITURE));
  // Second, so that a table of contents is weighed against the content alone.
  dropFurniture(selection, withRole(NAVIGATION));
  if (!hasMain) dropLeadingLinks(selection);
  if (isStory) trimStory(selection, regions);

  // Whatever a page of nothing else has, such as a bare menu, is its text.
  if (!selection.kept.includes(1)) selection.kept.set(visible);
  else if (title >= 0 && selection.find(isTitle) < 0) selection.kept[title] = 1;
  return selection;
}

function isTitle(line: Line): boolean {
  return line.level === 1;
}

/** Some sites hide the whole page until a script has run, or while a dialog is open. */
function dropHidden(selection: Selection, hidden: Region[]): void {
  if (hidden.length === 0) return;
  const size = selection.measure(chars);
  const titles = selection.measure((line) => Number(isTitle(line)));
  const isPage = (region: Region) => {
    if (size(region) <= size(selection.all) / 2) return false;
    if ((region.roles | region.holds) & (MAIN | ARTICLE)) return true;
    if (size(region) === size(selection.all) && size(region) > LONG_TEXT_CHARS) return true;
    return titles(region) > 0 && titles(region) === titles(selection.all);
  };
  selection.drop(hidden.filter((region) => !isPage(region)));
}

/** Trusts `<main>`, unless it is empty or a long text stands outside it. */
function narrowToMain(selection: Selection, landmarks: Region[]): boolean {
  const mains = landmarks.filter((region) => !(region.within & MAIN));
  if (mains.length === 0) return false;
  const prose = selection.measure(proseChars);
  const inside = mains.reduce((sum, region) => sum + prose(region), 0);
  const outside = prose(selection.all) - inside;
  if (outside > LONG_TEXT_CHARS && outside > 4 * inside) return false;
  if (!mains.some(({ first, end }) => selection.kept.subarray(first, end).includes(1))) return false;
  selection.keepOnly(mains);
  return true;
}

function dropFurniture(selection: Selection, suspects: Region[]): void {
  if (!suspects.some((region) => selection.kept[region.first] || selection.kept[region.end - 1])) return;
  const size = selection.measure(chars);
  const linked = selection.measure((line) => line.linkChars);
  const prose = selection.measure(proseChars);
  const title = selection.find(isTitle);

  const isContent = (region: Region): boolean => {
    const { roles, holds, within, first, end } = region;
    if ((roles | holds) & MAIN) return true;
    const isBulk = size(region) > size(selection.all) / 2;
    // A wrapper is often named after what stands beside the content, as in `content-sidebar-wrap`.
    const hasTitle = first <= title && title < end;
    const hasProse = prose(region) > prose(selection.all) / 2;
    if (hasProse && (prose(region) > LONG_TEXT_CHARS || (roles | holds) & ARTICLE)) return true;
    if (hasTitle && (roles & MARGIN ? isBulk && hasProse : isBulk || hasProse)) return true;
    if (roles & NAVIGATION) {
      // A table of contents follows the title, on a page that has little else.
      if (title < 0 || title >= first) return false;
      if (within & (MAIN | ARTICLE)) return isBulk;
      return size(selection.all) - size(region) <= size({ first: title, end: title + 1 });
    }
    // Manuals call a boxed note inside a section a sidebar.
    const isNote = (roles | within) & MARGIN && within & SECTION && within & MAIN;
    if (roles & FURNITURE && !isNote) return Boolean(within & SECTION) && prose(region) > 0.75 * size(region);
    return Boolean(within & (MAIN | ARTICLE | SECTION)) && (hasTitle || linked(region) < 0.8 * size(region));
  };
  selection.drop(suspects.filter((region) => !isContent(region)));
}

/** On a page without landmarks, the links above the title are its menu. */
function dropLeadingLinks(selection: Selection): void {
  const title = selection.find(isTitle);
  const size = selection.measure(chars);
  if (title < 0 || size({ first: title + 1, end: selection.all.end }) === 0) return;
  for (let index = 0; index < title; index++) {
    const line = selection.lines[index] as Line;
    if (line.level === 0 && line.linkChars > chars(line) / 2) selection.kept[index] = 0;
  }
}
