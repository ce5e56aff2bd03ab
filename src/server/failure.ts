import type { HonoRequest } from "hono";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { messageOf, UsageError } from "../errors.js";

export interface Failure {
  status: ContentfulStatusCode;
  message: string;
  headers: Record<string, string>;
}

/** What a visitor is told of an error. The cause of an unexpected one goes only to the log. */
export function failureOf(error: unknown, request: HonoRequest, log: (message: string) => void): Failure {
  if (error instanceof HTTPException) {
    const headers: Failure["headers"] = error.status === 401 ? { "www-authenticate": "Bearer" } : {};
    return { status: error.status, message: error.message, headers };
  }
  if (error instanceof UsageError) return { status: 400, message: error.message, headers: {} };
  log(`${request.method} ${request.path} failed: ${messageOf(error)}`);
  return { status: 500, message: "The request failed. The server's log says why.", headers: {} };
}
