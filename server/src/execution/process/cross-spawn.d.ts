// The package ships no types.
declare module 'cross-spawn' {
  export { spawn } from 'node:child_process';
}
