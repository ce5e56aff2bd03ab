export type { Freshdex as Backend, SiteSummary } from "../index.js";
