/** Every error that Synapse throws. The edges turn `code` into an HTTP status or an exit code. */
export class SynapseError extends Error {
  readonly code: string;

  constructor(code: string, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
    this.name = 'SynapseError';
  }
}

/** A target that means nothing, or more than one thing. */
export class InvalidTargetError extends SynapseError {
  override name = 'InvalidTargetError';

  constructor(message: string, options?: { cause?: unknown }) {
    super('INVALID_TARGET', message, options);
  }
}

/** A setting of output routing that cannot be used, such as an invalid ignore pattern. */
export class OutputRoutingError extends SynapseError {
  override name = 'OutputRoutingError';

  constructor(message: string, options?: { cause?: unknown }) {
    super('OUTPUT_ROUTING', message, options);
  }
}

/** A setting of error detection that cannot be used, such as an invalid pattern. */
export class ErrorDetectionError extends SynapseError {
  override name = 'ErrorDetectionError';

  constructor(message: string, options?: { cause?: unknown }) {
    super('ERROR_DETECTION', message, options);
  }
}

/** A TLS setting that cannot be used. */
export class SSLConfigError extends SynapseError {
  override name = 'SSLConfigError';

  constructor(message: string, options?: { cause?: unknown }) {
    super('SSL_CONFIG', message, options);
  }
}

/** A token has made too many requests. */
export class RateLimitError extends SynapseError {
  readonly retryAfterSeconds: number;

  constructor(message: string, retryAfterSeconds: number) {
    super('RATE_LIMIT', `${message} Try again in ${retryAfterSeconds} s.`);
    this.retryAfterSeconds = retryAfterSeconds;
  }
}

/** An error as it crosses a socket or an HTTP response. */
export interface ErrorBody {
  code: string;
  message: string;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function toErrorBody(error: unknown): ErrorBody {
  if (hasCode(error, 'ENOSPC', 'EDQUOT') && !(error instanceof SynapseError))
    return { code: 'STORE_UNAVAILABLE', message: `The disk has no free space (${messageOf(error)}).` };
  return { code: error instanceof SynapseError ? error.code : 'INTERNAL', message: messageOf(error) };
}

export function fromErrorBody({ code, message }: ErrorBody): SynapseError {
  if (code === 'SSL_CONFIG') return new SSLConfigError(message);
  return code === 'INVALID_TARGET' ? new InvalidTargetError(message) : new SynapseError(code, message);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}
