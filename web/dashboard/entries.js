// How each kind of thing appears in a roster.

/** @import { Entry } from "./roster.js" */
/** @import { Child, Endpoint, Member, Override, Status } from "./types.js" */
import { counted, duration, percent, routeTitle } from "./format.js";

/** @param {...(string | false | null | undefined)} parts */
const joined = (...parts) => parts.filter(Boolean).join(" · ");

/** @type {(endpoint: Endpoint) => Entry} */
export function endpointEntry({ address: name, state, failure_rate: failed, latency_seconds: latency, checks }) {
  if (state === "in-use") return { name, tone: "good", detail: latency === null ? "in use" : duration(latency) };
  if (state === "failing") return { name, tone: "warning", detail: `${percent(failed ?? 1)} failed or degraded` };
  return { name, tone: "bad", detail: joined(state, state === "down" && checks?.last_failure) };
}

/** @type {(child: Child) => Entry} */
export function childEntry({ name, state, ready, restarts, last_end: lastEnd }) {
  const detail = joined(
    state === "running" && !ready ? "not ready" : state, restarts > 0 && counted(restarts, "restart"), !ready && lastEnd);
  if (ready) return { name, detail, tone: "good" };
  return { name, detail, tone: state === "finished" ? "quiet" : "warning" };
}

/** @type {(member: Member) => Entry} */
export function memberEntry({ name, self, service, zone, state, ready }) {
  /** @type {Record<string, Entry["tone"]>} */
  const tones = { alive: ready ? "good" : "quiet", suspect: "warning", dead: "bad" };
  return {
    name: `${name ?? ""}${self ? " (this one)" : ""}`,
    detail: joined(service, zone, state === "alive" && !ready ? "takes no calls" : state),
    tone: tones[state] ?? "quiet",
  };
}

/** @type {(override: Override) => Entry} */
export function overrideEntry({ dependency, route, stage, position, source, seconds_left: left }) {
  const end = left === null ? "no expiry" : `${duration(left)} left`;
  const detail = joined(`${stage} ${position}`, source === "file" ? "by the file" : end);
  return { name: routeTitle(dependency, route), detail, tone: "refused" };
}

/** @type {(store: NonNullable<Status["store"]>) => Entry} */
export function storeEntry({ location, up, failure, unknown_keys: unknown }) {
  const name = location.replace(/^sqlite:.*\//, "sqlite:…/");
  if (!up) return { name, tone: "bad", detail: joined("down", failure) };
  if (unknown) return { name, tone: "warning", detail: `${counted(unknown, "key")} of unknown outcome` };
  return { name, tone: "good", detail: "up" };
}
