/** How the crawler gets in. */
export const accessFields = {};
