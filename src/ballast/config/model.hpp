#pragma once

#include <array>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "ballast/core/detect/check_record.hpp"
#include "ballast/core/gossip/settings.hpp"
#include "ballast/core/settings.hpp"
#include "ballast/core/supervise/settings.hpp"

// What a configuration file says, once it is checked and its inheritance is resolved.

namespace ballast::config {

struct Address {
  std::string host{};  ///< A name, or an IPv4 or IPv6 address without brackets.
  std::uint16_t port = 0;
  std::string path{};   ///< Of a Unix socket, in place of those two.
  bool secure = false;  ///< An https:// endpoint.

  [[nodiscard]] bool is_set() const { return port != 0 || !path.empty(); }
  bool operator==(const Address&) const = default;
};

/// "host:port", with brackets around an IPv6 address and perhaps "https://" before it, or "unix:PATH".
[[nodiscard]] std::string to_string(const Address& address);

/// Whether both lead to one socket, as far as can be told without a resolver.
[[nodiscard]] bool is_same_place(const Address& one, const Address& other);

/// The line that set each key, such as "retry.attempts", whether in place or by inheritance.
/// The empty key has the line on which the dependency, route or file starts.
using Lines = std::map<std::string, int, std::less<>>;

/// A range of IPv6 addresses. An IPv4 range is held in its mapped form, within ::ffff:0:0/96.
struct Network {
  std::array<std::uint8_t, 16> bytes{};
  unsigned prefix = 128;

  [[nodiscard]] bool contains(const std::array<std::uint8_t, 16>& address) const;
  bool operator==(const Network&) const = default;
};

/// A stage's `per` is this and a header's name in lower case, or else "address" for the caller's IP address.
inline constexpr std::string_view per_header = "header:";

/// Which requests may be sent again after they were perhaps executed.
enum class Idempotent : std::uint8_t { methods, keyed, always, never };

enum class Criticality : std::uint8_t { strong, weak };

enum class Protocol : std::uint8_t { http1, http2 };

// The paths in these two are absolute, or empty.

struct ListenerTls {
  bool enabled = false;
  std::string certificate{};
  std::string key{};
  std::string client_ca{};
  /// If there is a `client_ca`.
  bool requires_client_certificate = true;

  bool operator==(const ListenerTls&) const = default;
};

struct EndpointTls {
  /// By default, the system's.
  std::string ca{};
  std::string certificate{};
  std::string key{};
  /// By default, the endpoint's host.
  std::string server_name{};
  bool verify = true;

  bool operator==(const EndpointTls&) const = default;
};

/// The Host that an endpoint is sent.
struct HostField {
  enum class Rule : std::uint8_t { keep, endpoint, name };

  /// Without a value, `endpoint` towards https:// and otherwise `keep`.
  std::optional<Rule> rule{};
  std::string name{};

  bool operator==(const HostField&) const = default;
};

/// How something is asked whether it is well, and how often.
struct Probe {
  enum class Way : std::uint8_t { http, tcp, grpc };

  static constexpr std::size_t longest_service = 127;

  Way way = Way::http;
  /// A `health_check` has at most a port here, which replaces each endpoint's.
  Address address{};
  /// Whether the certificate at a secure `address` is checked.
  bool verify = true;
  /// For a `health_check`: without TLS and not over HTTP/2, however the endpoints are called.
  bool plain = false;
  /// For HTTP. It may have a query.
  std::string path = "/";
  /// For gRPC. Empty for the whole server.
  std::string service{};
  std::vector<std::pair<std::string, std::string>> headers{};
  /// The HTTP statuses that pass. If empty, those from 200 to 399.
  std::vector<unsigned> statuses{};
  Duration interval = std::chrono::seconds{2};
  Duration timeout = std::chrono::seconds{1};
  CheckRule rule{};

  /// `name` is in lower case.
  [[nodiscard]] bool has_header(std::string_view name) const;
  bool operator==(const Probe&) const = default;
};

struct StaticReply {
  unsigned status = 200;
  std::vector<std::pair<std::string, std::string>> headers{};
  std::string body{};

  bool operator==(const StaticReply&) const = default;
};

struct StaleCopy {
  Duration max_age{};

  bool operator==(const StaleCopy&) const = default;
};

struct OtherDependency {
  std::string name{};
  int line = 0;  ///< Where the file names it.

  bool operator==(const OtherDependency& other) const { return name == other.name; }
};

struct QueuedDelivery {
  /// The most requests that the dependency's queue holds undelivered.
  std::uint32_t max = 10'000;
  /// After this, a request is undeliverable.
  Duration max_age = std::chrono::hours{24};
  /// How long the reply to a delivered request is kept.
  Duration ttl = std::chrono::hours{24};

  bool operator==(const QueuedDelivery&) const = default;
};

using Fallback = std::variant<StaticReply, StaleCopy, OtherDependency, QueuedDelivery>;

struct Idempotency {
  enum class InProgress : std::uint8_t { reject, wait };
  enum class OnUnknown : std::uint8_t { refuse, rerun };
  enum class OnStoreFailure : std::uint8_t { closed, open };

  bool enabled = false;
  Duration ttl = std::chrono::hours{24};
  /// How long an expired key stays in the archive. Zero keeps it out.
  Duration archive{};
  /// Whether a write without a key is refused.
  bool required = false;
  /// The name, in lower case, of the header that gives each account its own keys. Empty if there is none.
  std::string scope{};
  /// The headers that say who is calling. Without a value, those whose names suggest it.
  std::optional<std::vector<std::string>> credentials{};
  InProgress in_progress = InProgress::reject;
  OnUnknown on_unknown = OnUnknown::refuse;
  OnStoreFailure on_store_failure = OnStoreFailure::closed;
  /// The statuses that mean that the request did nothing, and so free its key.
  std::vector<unsigned> not_kept{401, 403, 429};
  /// Of a request, and of a reply that is kept.
  std::size_t max_body = std::size_t{1} << 20U;
  /// Without a value, 60 s or the timeout, whichever is longer.
  std::optional<Duration> run_limit{};

  bool operator==(const Idempotency&) const = default;
};

struct Fence {
  bool enabled = false;
  std::string lease{};
  /// As that of `Idempotency`.
  std::optional<Duration> run_limit{};

  bool operator==(const Fence&) const = default;
};

struct OneTimeToken {
  bool enabled = false;
  Duration ttl = std::chrono::hours{1};

  bool operator==(const OneTimeToken&) const = default;
};

/// A finding of `ballast check` that is accepted. It changes nothing at run time.
struct Waiver {
  std::string finding{};
  std::string reason{};
  int line = 0;

  bool operator==(const Waiver&) const = default;
};

/// The keys that `defaults` and routes may set: the core's policy, and what HTTP adds to it.
struct Rules {
  PolicySettings policy{};
  Idempotent idempotent = Idempotent::methods;
  /// `retry.statuses`
  std::vector<unsigned> retry_statuses{429, 500, 502, 503, 504};
  /// The largest request body that is kept so that it can be sent again.
  std::size_t replay_limit = std::size_t{64} * 1024;
  /// The longest silence inside a body.
  Duration idle_timeout = std::chrono::seconds{60};
  /// In bytes a second. A caller may fall behind this rate by at most `idle_timeout`.
  std::size_t min_body_rate = 1024;
  /// Whether calls are streams, which only silence ends. Without a value, those of gRPC may be.
  std::optional<bool> streaming{};
  /// Whether the deadline, the retry allowance and the priority are passed on.
  bool propagate = true;
  std::vector<Fallback> fallback{};
  /// More request headers that say nothing about whose reply it is, and so are no part of a stale copy's key.
  std::vector<std::string> stale_ignores{};
  Idempotency idempotency{};
  Fence fence{};
  OneTimeToken one_time_token{};
  /// Its own, after those that it inherits.
  std::vector<Waiver> waivers{};

  bool operator==(const Rules&) const = default;
};

/// The header that tells tenants apart; empty if they are told apart otherwise, or not at all.
[[nodiscard]] inline std::string_view tenant_header(const Rules& rules) {
  const std::string_view per = rules.policy.per();
  return per.starts_with(per_header) ? per.substr(per_header.size()) : std::string_view{};
}

/// The key of the first guard on writes that is on, such as "fence"; empty if none is.
[[nodiscard]] std::string_view first_guard(const Rules& rules);

/// Null unless one of the fallbacks is a queue.
[[nodiscard]] const QueuedDelivery* queue_in(const Rules& rules);

struct Route {
  std::string match{};   ///< As written.
  std::string method{};  ///< Empty for any method.
  std::string path{};    ///< `*` stands for any run of characters. The query is not matched.
  /// Without a value, the method decides.
  std::optional<bool> read_only{};
  Rules rules{};
  // What the route sets itself. It shares the dependency's rate limit and bulkhead otherwise.
  bool own_rate_limit = false;
  bool own_bulkhead = false;
  bool own_fallback = false;
  Lines lines{};

  bool operator==(const Route&) const = default;
};

/// A dependency, or the service itself under `inbound`.
struct Dependency {
  std::string name{};
  /// Not set if only the gateway or a fallback leads to it.
  Address listen{};
  ListenerTls tls{};
  std::vector<Address> endpoints{};
  /// In place of `endpoints`: the service whose members they are.
  std::string service{};
  EndpointTls endpoint_tls{};
  HostField host{};
  Protocol protocol = Protocol::http1;
  std::optional<Probe> health_check{};
  Criticality criticality = Criticality::strong;
  /// A connection to an endpoint is not reused after this, so that traffic follows changes behind it.
  Duration max_connection_age = std::chrono::minutes{5};
  /// The most memory that the stale copies of all its routes take.
  std::size_t stale_limit = std::size_t{32} << 20U;
  /// The callers whose claims are believed. Without a value: nobody on `inbound`, and otherwise loopback.
  std::optional<std::vector<Network>> trust{};
  /// Also those whose client certificates have one of these names.
  std::vector<std::string> trusted_names{};
  /// Of `inbound`: the sidecars of the other replicas, as callers name them, for tied requests.
  std::vector<Address> peers{};
  Rules rules{};
  std::vector<Route> routes{};
  Lines lines{};

  bool operator==(const Dependency&) const = default;
};

/// The fallbacks to other dependencies that `dependency` and its routes set.
[[nodiscard]] std::vector<const OtherDependency*> fallback_dependencies(const Dependency& dependency);

/// Whether they differ in nothing but the lines that they stand on, and their waivers.
[[nodiscard]] bool have_same_meaning(Dependency one, Dependency other);

struct GatewayRoute {
  /// In lower case, perhaps after "*." for any hosts below it. Empty for any host.
  std::string host{};
  /// Whole segments, without a slash at the end. Empty for any path.
  std::string prefix{};
  bool strip_prefix = false;
  std::string dependency{};
  int line = 0;

  /// `asked_host` is in lower case and has no port.
  [[nodiscard]] bool takes(std::string_view asked_host, std::string_view path) const;
};

/// One listener for several dependencies.
struct Gateway {
  Address listen{};
  ListenerTls tls{};
  /// These two are as a dependency's, and take their place. By default, nobody is trusted.
  std::optional<std::vector<Network>> trust{};
  std::vector<std::string> trusted_names{};
  std::vector<GatewayRoute> routes{};
  Lines lines{};
};

struct ChildProbe {
  /// If not empty, it is run in place of what `probe` would ask.
  std::vector<std::string> exec{};
  Duration delay{};
  Probe probe{};

  [[nodiscard]] ProbeRules rules() const {
    return {.delay = delay, .interval = probe.interval, .thresholds = probe.rule};
  }
  bool operator==(const ChildProbe&) const = default;
};

/// A supervised command, or with `children` a supervisor.
struct Child {
  std::string name{};
  Restart restart = Restart::permanent;
  SupervisionRules rules{};
  std::vector<Child> children{};

  std::vector<std::string> command{};
  /// Absolute, or empty for Ballast's own.
  std::string directory{};
  /// Each is NAME=VALUE.
  std::vector<std::string> variables{};
  int stop_signal = SIGTERM;
  Duration stop_grace = std::chrono::seconds{10};
  std::vector<int> forward_signals{SIGQUIT, SIGUSR1, SIGUSR2, SIGWINCH};
  /// Unless the file lists them, the addresses of its probes, which need not be endpoints.
  std::vector<Address> serves{};
  /// By their `ProbeRole`.
  std::array<std::optional<ChildProbe>, probe_roles.size()> probes{};

  bool operator==(const Child&) const = default;
};

struct Drain {
  Duration delay = std::chrono::seconds{5};
  Duration limit = std::chrono::seconds{25};
};

/// How sidecars find each other. If the file asks for that, exactly one of `gossip` and `coordinator` is set.
struct Members {
  /// Where this service is called. Not set without `inbound`.
  Address advertise{};
  std::string zone{};

  /// A store's location, which may be etcd's.
  std::string coordinator{};
  Duration ttl = std::chrono::seconds{5};

  Address gossip{};
  Address advertise_gossip{};
  std::vector<Address> seeds{};
  /// An absolute path. If it is empty, the keys are in the environment.
  std::string key_file{};
  gossip::Settings rounds{};

  [[nodiscard]] bool is_on() const { return gossip.is_set() || !coordinator.empty(); }
};

struct File {
  std::string service{};
  /// Without a value, `admin: off`.
  std::optional<Address> admin = Address{.host = "127.0.0.1", .port = 9900};
  /// A busy admin port is fatal only if the file names it.
  bool admin_named = false;
  std::optional<Address> probe{};
  /// Whether `admin` takes orders to inject faults.
  bool allow_faults = false;
  /// Without a value, the CPUs that the process may use.
  std::optional<unsigned> threads{};
  /// "stdout", "stderr" or a path.
  std::optional<std::string> access_log{};
  /// How long a client may take over the head of a request, from connecting or from its first byte.
  Duration head_timeout = std::chrono::seconds{10};
  /// How long a client's connection may stay idle between requests.
  Duration keep_alive = std::chrono::minutes{5};
  /// `postgres://…`, or `sqlite:` and an absolute path.
  std::optional<std::string> store{};
  /// Where `on_store_failure: open` notes the requests that it lets through. An absolute path.
  std::string reconciliation_log{};
  /// Its name is "inbound".
  std::optional<Dependency> inbound{};
  std::vector<Dependency> dependencies{};
  std::optional<Gateway> gateway{};
  /// The root supervisor.
  std::optional<Child> supervise{};
  Members members{};
  Drain drain{};
  Lines lines{};
};

[[nodiscard]] bool has_queue(const Dependency& dependency);
[[nodiscard]] bool has_queue(const File& file);
/// `inbound` first, if there is one.
[[nodiscard]] std::vector<const Dependency*> all_dependencies(const File& file);

}  // namespace ballast::config
