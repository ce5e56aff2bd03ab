import { UsageError } from "../../errors.js";

/** The request is sound, but the site is busy, read-only or already there. */
export class Conflict extends UsageError {}

export class NotFound extends UsageError {}
