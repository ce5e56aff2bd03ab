import type { Outline } from "./outline.js";
import { FURNITURE, HIDDEN, IGNORED, NAVIGATION } from "./roles.js";

/** Marks with 1 each line that belongs to the main text. */
export function selectMainText({ lines, regions }: Outline, _isStory: boolean): Uint8Array {
  const kept = new Uint8Array(lines.length).fill(1);
  for (const { roles, first, end } of regions) {
    if (roles & (IGNORED | HIDDEN | NAVIGATION | FURNITURE) && end - first < lines.length) kept.fill(0, first, end);
  }
  return kept;
}
