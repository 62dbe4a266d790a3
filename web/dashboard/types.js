// What the admin port sends and takes, as far as the page uses it.

/**
 * @typedef {object} Status
 * @property {string} service
 * @property {string} version
 * @property {boolean} ready
 * @property {boolean} stopping
 * @property {number} uptime_seconds
 * @property {{problem: string | null}} reloads
 * @property {{location: string, up: boolean, failure: string | null, unknown_keys: number | null} | null} store
 * @property {{known: Member[], coordinator: {failure: string | null} | null} | null} members
 * @property {Dependency[]} dependencies
 * @property {Child[]} children
 * @property {Override[]} switches
 */

/**
 * @typedef {object} Dependency
 * @property {string} name
 * @property {boolean} inbound
 * @property {{waiting: number | null, undeliverable: number | null} | null} queue
 * @property {Route[]} routes
 * @property {Endpoint[]} endpoints
 */

/**
 * @typedef {object} Route
 * @property {string} name
 * @property {Settings} settings
 * @property {Record<string, number>} calls
 * @property {number} fallbacks
 * @property {number} fallback_active_seconds
 * @property {number} attempts
 * @property {number} retries
 * @property {number | null} retry_tokens
 * @property {{sent: number} | null} hedge
 * @property {{state: string, failure_rate: number, slow_rate: number} | null} breaker
 * @property {{limit: number, in_use: number, waiting: number} | null} bulkhead
 * @property {number} timed_calls
 * @property {number} timed_seconds
 * @property {number | null} p50_seconds
 * @property {number | null} p99_seconds
 */

/**
 * @typedef {object} Settings
 * @property {number | null} calls_per_second
 * @property {boolean} rate_is_per_tenant
 * @property {number | null} timeout_seconds
 * @property {number} attempts
 * @property {string[]} fallback
 */

/**
 * @typedef {object} Endpoint
 * @property {string} address
 * @property {string} state
 * @property {number | null} failure_rate
 * @property {number | null} latency_seconds
 * @property {{last_failure: string | null} | null} checks
 */

/** @typedef {{name: string, state: string, ready: boolean, restarts: number, last_end: string | null}} Child */

/**
 * @typedef {object} Member
 * @property {string | null} name
 * @property {boolean} self
 * @property {string | null} service
 * @property {string | null} zone
 * @property {string} state
 * @property {boolean} ready
 */

/** @typedef {{dependency: string, route: string, stage: string, position: string}} Order */
/** @typedef {Order & {source: string, seconds_left: number | null}} Override */

/**
 * @typedef {object} Decision
 * @property {string} policy
 * @property {string} kind
 * @property {string} [cause]
 * @property {string} [endpoint]
 * @property {{calls: number, failure_rate: number, slow_rate: number}} [window]
 * @property {number} count
 * @property {number} first_seconds_ago
 * @property {number} last_seconds_ago
 */

/** @typedef {"good" | "warning" | "bad" | "refused" | "quiet"} Tone */

export {};
