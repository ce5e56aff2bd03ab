import * as z from "zod/mini";
import { flag, group } from "./fields.js";

export const extractSchema = group({
  /** Leaves in the blocks, and the part of the title, that most of the site's pages share. */
  keepRepeated: z._default(flag, false),
});

export type ExtractSettings = z.output<typeof extractSchema>;
