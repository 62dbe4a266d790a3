const PATIENCE_MS = 5000;
const INTERVAL_MS = 1000;
/** A large status is asked for less often, so that the page never keeps the sidecar busy. */
const REST_PER_WORK = 4;

/** The server answered, and said no. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} why
   */
  constructor(status, why) {
    super(why);
    this.status = status;
  }
}

/**
 * @param {string} url
 * @param {RequestInit} [options]
 * @returns {Promise<any>}
 */
export async function ask(url, options) {
  const reply = await fetch(url, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) });
  if (reply.ok) return reply.json();
  const body = await reply.json().catch(() => null);
  throw new Refusal(reply.status, body?.error ?? `the reply has status ${reply.status}`);
}

/**
 * @param {string} url
 * @param {object} order
 * @param {string} token
 */
export function post(url, order = {}, token = "") {
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  return ask(url, { method: "POST", headers, body: JSON.stringify(order) });
}

/** Repeats a task about once a second while the page is in view, and never runs two at once. */
export class Poller {
  #stopped = false;
  #hurried = false;
  #wake = () => {};

  /** @param {() => Promise<void>} task */
  constructor(task) {
    this.#repeat(task);
  }

  hurry() {
    this.#hurried = true;
    this.#wake();
  }

  stop() {
    this.#stopped = true;
  }

  /** @param {() => Promise<void>} task */
  async #repeat(task) {
    while (!this.#stopped) {
      const start = performance.now();
      this.#hurried = false;
      if (!document.hidden) await task().catch(reportError);
      if (this.#hurried) continue;
      const took = performance.now() - start;
      await new Promise((resolve) => {
        this.#wake = () => resolve(null);
        setTimeout(resolve, Math.min(Math.max(INTERVAL_MS - took, REST_PER_WORK * took), PATIENCE_MS));
      });
    }
  }
}
