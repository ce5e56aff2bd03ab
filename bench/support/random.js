/** Gives whole numbers below its argument, the same ones in every run. */
export function seededRandom(seed = 1) {
  let state = seed;
  return (below) => {
    state = (state * 48271) % 2147483647;
    return state % below;
  };
}
