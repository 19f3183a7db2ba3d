import { type Error as ErrorMessage, Reason } from "../gen/index.js";

/** gRPC's canonical codes. */
export enum Code {
  Cancelled = 1,
  Unknown = 2,
  InvalidArgument = 3,
  DeadlineExceeded = 4,
  NotFound = 5,
  AlreadyExists = 6,
  PermissionDenied = 7,
  ResourceExhausted = 8,
  FailedPrecondition = 9,
  Aborted = 10,
  Unimplemented = 12,
  Internal = 13,
  Unavailable = 14,
  DataLoss = 15,
  Unauthenticated = 16,
}

export interface ErrorDetails {
  reason?: string;
  field?: string;
  operation?: number | undefined;
}

/** What every call of the SDK fails with, unless its own signal aborts it. */
export class ScenecastError extends Error {
  override readonly name = "ScenecastError";
  /** The server's stable reason, such as "NODE_NOT_FOUND". Empty if the server gave none. */
  readonly reason: string;
  /** The path of the field that caused it, or empty. */
  readonly field: string;
  /** The index of the commit's operation that caused it, if one did. */
  readonly operation: number | undefined;

  constructor(
    readonly code: Code,
    message: string,
    details: ErrorDetails = {},
  ) {
    super(message);
    this.reason = details.reason ?? "";
    this.field = details.field ?? "";
    this.operation = details.operation;
  }

  /** The same failure, in other words. */
  reworded(message: string): ScenecastError {
    return new ScenecastError(this.code, message, this);
  }
}

export function errorFrom(error: ErrorMessage): ScenecastError {
  // A newer server may have reasons that this SDK lacks.
  const reason =
    error.reason === Reason.UNSPECIFIED ? "" : ((Reason[error.reason] as string | undefined) ?? "");
  // The server cancels a call whose token has changed. Trying again tells what the token may now do.
  const given: Code = error.code;
  const code = given === Code.Cancelled && reason === "" ? Code.Unavailable : given;
  return new ScenecastError(code, error.message, {
    reason,
    field: error.field,
    operation: error.operation,
  });
}

export function invalid(message: string): ScenecastError {
  return new ScenecastError(Code.InvalidArgument, message);
}

export function hasCode(error: unknown, code: Code): error is ScenecastError {
  return error instanceof ScenecastError && error.code === code;
}

export function hasReason(error: unknown, reason: string): error is ScenecastError {
  return error instanceof ScenecastError && error.reason === reason;
}

/** An error's message as a sentence, to show to a person. */
export function sentenceOf(error: unknown): string {
  const text = (error instanceof Error ? error.message : String(error)).trim();
  // The name of a file or a field keeps its case.
  const sentence = /^[a-z]+ /.test(text) ? text.charAt(0).toUpperCase() + text.slice(1) : text;
  return /[.?!]$/.test(sentence) ? sentence : `${sentence}.`;
}
