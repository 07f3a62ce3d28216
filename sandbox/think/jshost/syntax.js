// Deno's stack of a syntax error leaves out where it is. V8 tells, but only for an error with no frames.
Error.stackTraceLimit = 0;

export function lineOfSyntaxError(error) {
  return Deno[Deno.internal].core.destructureError(error).frames[0]?.lineNumber ?? null;
}
