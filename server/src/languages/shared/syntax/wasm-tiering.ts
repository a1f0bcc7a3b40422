// Keeps V8's optimising compiler for WebAssembly away from the grammars. It would spend seconds of a core on one, and
// the process could not exit until that was done.
import v8 from 'node:v8';

let holders = 0;

/**
 * Turns the compiler off until the returned function is called. That is needed while a grammar is loaded, and while it
 * runs, since its functions are compiled on first use. While a flag differs, V8 rejects every code cache, even Node's.
 */
export function suspendWasmTierUp(): () => void {
  if (holders++ === 0) v8.setFlagsFromString('--no-wasm-tier-up --no-wasm-dynamic-tiering');
  return () => {
    if (--holders === 0) v8.setFlagsFromString('--wasm-tier-up --wasm-dynamic-tiering');
  };
}
