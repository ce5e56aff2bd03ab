import { Span } from "./digest.js";
import type { Profile } from "./engine.js";
import type { Evidence } from "./evidence.js";

export const WEIGHTS = {
  text: 1,
  section: 0.3,
  proximity: 0.2,
  titleShare: 0.1,
  titleFit: 0.5,
  segmentFit: 0.2,
  headingShare: 0.05,
  headingFit: 0.3,
  anchoredFit: 0.3,
  termFit: 0.2,
  termShare: 0.05,
  anchorFit: 0.1,
  urlFit: 0.1,
  inlinkFit: 0.2,
  inlinkShare: 0.05,
  inlinks: 0.1,
  depth: 0.05,
};

export function features(evidence: Evidence, { inlinks, depth }: Profile): Record<keyof typeof WEIGHTS, number> {
  const { text, section, proximity } = evidence;
  const share = (kind: number) => evidence.share[kind] ?? 0;
  const fit = (kind: number) => evidence.fit[kind] ?? 0;
  return {
    text,
    section,
    proximity,
    titleShare: share(Span.title),
    titleFit: fit(Span.title),
    segmentFit: Math.max(fit(Span.title), fit(Span.titleSegment)),
    headingShare: share(Span.heading),
    headingFit: fit(Span.heading),
    anchoredFit: fit(Span.anchoredTerm),
    termFit: Math.max(fit(Span.term), fit(Span.anchoredTerm), fit(Span.heading)),
    termShare: Math.max(share(Span.term), share(Span.anchoredTerm)),
    anchorFit: fit(Span.anchor),
    urlFit: fit(Span.url),
    inlinkFit: fit(Span.inlink),
    inlinkShare: share(Span.inlink),
    inlinks: 1 - 1 / (1 + Math.log1p(inlinks ?? 0) / 3),
    depth: 1 / (1 + (depth ?? 3) / 3),
  };
}

export function scoreOf(evidence: Evidence, profile: Profile): number {
  const found = features(evidence, profile);
  let score = evidence.exactTitle * 10;
  for (const name in WEIGHTS) score += WEIGHTS[name as keyof typeof WEIGHTS] * found[name as keyof typeof WEIGHTS];
  return score;
}
