/** Bad input from the user: a URL, flag, setting or query. Nothing was changed. */
export class UsageError extends Error {
  override name = "UsageError";
}

/** Input that cannot be read or is past a stated limit. Its message is the reason shown to the owner. */
export class Refusal extends Error {
  override name = "Refusal";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
