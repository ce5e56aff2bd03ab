// Seeded inputs for the parsers. FRESHDEX_FUZZ_RUNS raises their number, and FRESHDEX_FUZZ_SEED picks others.
import fc from "fast-check";

const numRuns = Number(process.env.FRESHDEX_FUZZ_RUNS ?? 100);
const seed = Number(process.env.FRESHDEX_FUZZ_SEED ?? 1);

export const forAll = (input, check) =>
  fc.assert(
    fc.asyncProperty(input, async (value) => void (await check(value))),
    { numRuns, seed },
  );

const AWKWARD = [
  ..." \t\n\0\"'\\%:;,=*-./<>&#()[\u00a0\ufeff\u0301İß漢😀",
  "\ud800",
  "__proto__",
  "constructor",
  "0",
  "1e999",
];

/** Text made of a syntax's own pieces, written with `|` between them, and of others. */
export function soup(pieces) {
  const piece = fc.oneof(
    { weight: 6, arbitrary: fc.constantFrom(...pieces.split("|")) },
    { weight: 2, arbitrary: fc.constantFrom(...AWKWARD) },
    fc.string({ unit: "binary", maxLength: 3 }),
  );
  return fc.array(piece, { maxLength: 30, size: "max" }).map((list) => list.join(""));
}

/** The text with a few stretches cut out, repeated or written over. */
export function mutated(text, insert) {
  const edit = fc.tuple(fc.nat(text.length), fc.nat(12), fc.oneof(fc.constant(""), fc.constant(null), insert));
  const apply = (rest, [at, count, put]) =>
    rest.slice(0, at) + (put ?? rest.slice(at, at + 5 * count).repeat(2)) + rest.slice(at + count);
  return fc.array(edit, { maxLength: 4 }).map((edits) => edits.reduce(apply, text));
}

export const mutatedBytes = (bytes) =>
  mutated(bytes.toString("latin1"), fc.string({ unit: "binary", maxLength: 4 })).map((text) =>
    Buffer.from(text, "latin1"),
  );
