// A list of ids as ASCII: the signed step from one id to the next, five bits a character.
// Links on a page lead mostly to neighbours, so a link costs under two bytes, in memory as in the store.
const FIRST = 48;
const MORE = 32;

export function packIds(ids: readonly number[]): string {
  const codes: number[] = [];
  let previous = 0;
  for (const id of ids) {
    let step = id >= previous ? (id - previous) * 2 : (previous - id) * 2 - 1;
    for (; step >= MORE; step >>>= 5) codes.push(FIRST + MORE + (step & 31));
    codes.push(FIRST + step);
    previous = id;
  }
  return Buffer.from(codes).toString("latin1");
}

export function unpackIds(packed: string): number[] {
  const ids: number[] = [];
  for (let at = 0, id = 0, step = 0, shift = 0; at < packed.length; at++) {
    const code = packed.charCodeAt(at) - FIRST;
    step |= (code & 31) << shift;
    shift += 5;
    if (code >= MORE) continue;
    id += step & 1 ? -((step + 1) >>> 1) : step >>> 1;
    ids.push(id);
    step = shift = 0;
  }
  return ids;
}
