#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "ballast/config/document.hpp"
#include "ballast/config/http.hpp"
#include "ballast/core/priority.hpp"
#include "ballast/tools/simulate/scenario/figure.hpp"
#include "ballast/tools/simulate/scenario/latency.hpp"

// What a scenario file says. Members are named as its keys are, and a `line` is one of that file.

namespace ballast::tools::simulate {

enum class State : std::uint8_t {
  up,
  down,         ///< It refuses connections, and loses the requests that it had.
  unreachable,  ///< Connecting to it takes for ever.
  hung,         ///< It takes requests and never answers.
};

struct Stall {
  double share = 0;
  Duration span{};
};

/// How a replica behaves. What is not set comes from the conditions beneath, and at last from the defaults.
struct Conditions {
  static constexpr std::uint32_t usual_queue = 10'000;
  static constexpr unsigned usual_status = 503;

  /// The work for one request, which holds a worker.
  std::optional<Latency> latency{};
  /// Before the reply leaves. It holds no worker.
  std::optional<Latency> delay{};
  std::optional<Stall> stall{};
  std::optional<double> errors{};
  std::optional<unsigned> status{};
  std::optional<std::uint32_t> workers{};
  std::optional<std::uint32_t> queue{};
  std::optional<State> state{};

  void overlay(const Conditions& above);
  /// Such as "latency 200 ms, errors 5%". Empty if nothing is set.
  [[nodiscard]] std::string text() const;
};

struct Request {
  std::string method = "GET";
  std::string path = "/";
  std::string host{};
  /// It has an Idempotency-Key.
  bool key = false;

  auto operator<=>(const Request&) const = default;
};

struct CallSite {
  std::string to{};
  /// Without a value, these are as in the request that is being served.
  std::optional<config::Match> request{};
  std::optional<bool> key{};
  std::uint32_t times = 1;
  int line = 0;
};

/// Calls that run at once.
using Step = std::vector<CallSite>;

/// What a service does with a request.
struct Handler {
  config::Match match{};
  Conditions conditions{};
  /// Without a value, a route's are the service's, and those are its dependencies in turn.
  std::optional<std::vector<Step>> calls{};
};

struct Service {
  std::string name{};
  /// Without a value, as many as a caller lists endpoints.
  std::optional<std::uint32_t> replicas{};
  Handler handler{};
  std::vector<Handler> routes{};
  bool forwards_baggage = true;
  bool drops_abandoned = false;
  int line = 0;
};

struct Load {
  std::string name{};
  std::string to{};
  Request request{};
  /// In requests a second.
  double rate = 0;
  Duration timeout = std::chrono::seconds{30};
  Priority priority = Priority::normal;
  std::string tenant{};
  std::uint32_t items = 1000;
  int line = 0;
};

/// An entry of the timeline. It changes either a service or a load.
struct Change {
  Duration at{};
  Duration span = forever;

  std::string service{};
  /// A count or a share.
  std::variant<double, std::uint32_t> replicas = 1.0;
  std::uint32_t first = 1;
  Conditions conditions{};

  std::string load{};
  std::optional<double> rate{};
  std::uint32_t burst = 0;
  int line = 0;
};

/// The requests that some figures are about.
struct Window {
  std::string name{};
  std::optional<Duration> from{};
  std::optional<Duration> to{};
  /// Empty for all.
  std::string load{};
  int line = 0;
};

/// The name of the first window, which has every request after the warm-up.
inline constexpr std::string_view whole_run = "all";

struct Bounds {
  double least = 0;
  double most = std::numeric_limits<double>::infinity();
  std::string text{};
};

struct Expectation {
  Figure figure{};
  Bounds bounds{};
  std::string window{whole_run};
  /// Empty for the whole fleet.
  std::string service{};
  int line = 0;
};

/// A sidecar's file before it is read, so that it can still be changed.
struct Sidecar {
  config::ValuePtr document{};
  std::filesystem::path folder{};
};

/// One variant, with all that it inherits.
struct Setting {
  std::string name{};
  Duration duration = std::chrono::seconds{60};
  Duration warm_up{};
  Duration network = std::chrono::microseconds{100};
  std::optional<Duration> slow_after{};
  std::vector<Sidecar> sidecars{};
  /// Each names SERVICE/DEPENDENCY, and has keys to write there.
  std::vector<config::Entry> policies{};
  std::vector<Service> services{};
  std::vector<Load> loads{};
  /// In the order of their starts.
  std::vector<Change> timeline{};
  std::vector<Window> windows{};
  std::vector<Expectation> expectations{};
};

}  // namespace ballast::tools::simulate
