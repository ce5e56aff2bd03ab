// Nothing here loads a Node module, so the same entry runs on Deno, Bun and edge runtimes.
export { forFetch } from "./fetch.js";
export { type ListedRecord, type Listing, type ListingOptions, listing } from "./listing.js";
export { forExpress, forFastify, forNode } from "./node.js";
export { NotifyError, type NotifyOptions, type NotifyReceipt, notify } from "./notify.js";
export type { Lookup, Options, Page } from "./options.js";
