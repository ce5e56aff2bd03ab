export const seconds = (value) => `${value.toFixed(2)} s`;
export const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;
export const times = (ratio) => `${ratio.toFixed(2)}x`;
export const percent = (share) => `${(share * 100).toFixed(2)}%`;

/** Prints one figure. With a `target`, `{ text, met }`, it also says whether that is met; a miss fails the run. */
export function figure(label, value, target) {
  const verdict = target ? `target ${target.text}: ${target.met ? "met" : "MISSED"}` : "";
  console.log(`  ${label.padEnd(35)} ${String(value).padEnd(30)} ${verdict}`.trimEnd());
  if (target && !target.met) process.exitCode = 1;
}

export function exactly(label, value, expected) {
  figure(label, value, { text: expected, met: value === expected });
}
