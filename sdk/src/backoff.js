const FIRST_MS = 200;
const LONGEST_MS = 5_000;

/**
 * How long to wait after so many failures. The jitter keeps a dead edge's clients from returning all at once.
 * @param {number} failures
 */
export function backoffMs(failures) {
  const ceiling = Math.min(FIRST_MS * 2 ** failures, LONGEST_MS);
  return ceiling * (0.25 + 0.75 * Math.random());
}

/**
 * Waits, but no longer than until `closed` aborts.
 * @param {number} ms
 * @param {AbortSignal} closed
 * @returns {Promise<void>}
 */
export function pause(ms, closed) {
  // A signal of its own, since Node warns of a leak when more than ten listen to one.
  const signal = AbortSignal.any([closed]);
  return new Promise((resolve) => {
    const timer = setTimeout(end, signal.aborted ? 0 : ms);
    signal.addEventListener("abort", end);
    function end() {
      clearTimeout(timer);
      signal.removeEventListener("abort", end);
      resolve();
    }
  });
}
