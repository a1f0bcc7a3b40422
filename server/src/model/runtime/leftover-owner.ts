/**
 * The name of a hit's owner when the hit came from a server or a worker that a test which did not pass had started. It
 * may have been serving a later test, so the hit is neither coverage nor its absence. The Python runtime has the same text.
 */
export const LEFTOVER_SERVER = 'code that an earlier test left running';
