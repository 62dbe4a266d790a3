#include "ballast/sidecar/health/health_checks.hpp"

#include <optional>

#include <fmt/format.h>

#include "ballast/sidecar/health/probe.hpp"
#include "ballast/sidecar/log.hpp"
#include "ballast/sidecar/seed.hpp"

namespace ballast::sidecar {
namespace checking {

/// All that decides how one endpoint is checked.
struct Terms {
  config::Probe probe;
  net::Target target;
  http::Protocol protocol;

  bool operator==(const Terms&) const = default;
};

namespace {

/// Each interval is longer or shorter by up to this share, so that sidecars do not fall into step.
constexpr double jitter = 0.2;
/// The first checks are spread over this, or over the interval if that is shorter.
constexpr Duration first_within = std::chrono::seconds{1};
/// Silent endpoints must not take the descriptors that calls need.
constexpr std::size_t most_running = 256;

Terms terms_for(const Dependency& dependency, std::size_t endpoint) {
  const config::Dependency& config = dependency.config();
  Terms terms{
      .probe = *config.health_check,
      .target = dependency.targets()[endpoint],
      .protocol = config.protocol == config::Protocol::http2 ? http::Protocol::http2 : http::Protocol::http1};
  if (terms.probe.address.port != 0) terms.target.port = terms.probe.address.port;
  if (terms.probe.plain) {
    terms.target.tls = nullptr;
    terms.protocol = http::Protocol::http1;
  }
  if (!config.host.name.empty() && !terms.probe.has_header("host"))
    terms.probe.headers.emplace_back("Host", config.host.name);
  return terms;
}

}  // namespace
}  // namespace checking

/// Checks one endpoint again and again.
class HealthChecks::Checker final : net::Watcher, Pinned {
 public:
  explicit Checker(HealthChecks& all) : all_{all}, timer_{all.loop_, *this} {}
  ~Checker() { give_up_place(); }

  void follow(const std::shared_ptr<Dependency>& dependency, std::uint32_t endpoint) {
    dependency_ = dependency;
    endpoint_ = endpoint;
    checking::Terms terms = checking::terms_for(*dependency, endpoint);
    if (terms_ == terms) return;
    give_up_place();
    probe_.emplace(all_.loop_, terms.probe, terms.target, terms.protocol);
    terms_ = std::move(terms);
    start_soon();
  }

  [[nodiscard]] std::string_view last_failure() const { return last_failure_; }

 private:
  void start_soon() {
    const Duration latest = std::min(terms_->probe.interval, checking::first_within);
    timer_.set(after(all_.loop_.now(), all_.random_.within({}, latest)));
  }

  void wake() override {
    if (all_.running_ >= checking::most_running) return start_soon();
    ++all_.running_;
    is_running_ = true;
    const double stretch = 1 + (checking::jitter * ((2 * all_.random_.fraction()) - 1));
    const Instant next = after(all_.loop_.now(), scaled(terms_->probe.interval, stretch));
    probe_->check([this, next](const Probe::Result& result) {
      give_up_place();
      timer_.set(next);
      report(under_faults(result));
    });
  }

  void give_up_place() {
    if (std::exchange(is_running_, false)) --all_.running_;
  }

  [[nodiscard]] Probe::Result under_faults(const Probe::Result& result) const {
    const config::Probe& probe = terms_->probe;
    const auto injected = dependency_->hazards().failing_check(
        endpoint_, probe.way == config::Probe::Way::tcp, probe.timeout, all_.loop_.now());
    if (!injected) return result;
    ++injected->hits;
    return {.verdict = Probe::Result::Verdict::failed,
            .why = fmt::format("a drill injects `{}`", injected->fault.kind_name())};
  }

  void report(const Probe::Result& result) {
    if (result.verdict == Probe::Result::Verdict::unknown)
      return log_seldom("a health check is not counted: " + result.why);
    const bool passed = result.verdict == Probe::Result::Verdict::passed;
    if (!passed) last_failure_ = result.why;
    Pipeline& pipeline = dependency_->routes().front().pipeline;
    if (!pipeline.note_check(endpoint_, passed, terms_->probe.rule, all_.loop_.now())) return;
    const std::string subject =
        fmt::format("{}: {}", dependency_->config().name, pipeline.settings().endpoints[endpoint_]);
    if (passed) {
      log_info(subject + " passes its health checks and is up");
    } else {
      log_warning(subject + " fails its health checks and is down: " + result.why);
    }
  }

  HealthChecks& all_;
  std::shared_ptr<Dependency> dependency_;
  std::uint32_t endpoint_ = 0;
  bool is_running_ = false;
  std::optional<checking::Terms> terms_;
  std::optional<Probe> probe_;
  std::string last_failure_;
  net::Timer timer_;
};

HealthChecks::HealthChecks(net::Loop& loop) : loop_{loop}, random_{fresh_seed()} {}

HealthChecks::~HealthChecks() = default;

void HealthChecks::follow(const Generation& generation) {
  Checkers earlier = std::exchange(checkers_, {});
  for (const std::shared_ptr<Dependency>& dependency : generation.dependencies) {
    Pipeline& pipeline = dependency->routes().front().pipeline;
    if (!dependency->config().health_check) {
      pipeline.forget_checks();  // or an endpoint that was down would stay so
      continue;
    }
    for (std::uint32_t index = 0; const std::string& endpoint : pipeline.settings().endpoints) {
      const std::pair key{dependency->config().name, endpoint};
      auto kept = earlier.extract(key);
      auto& checker = checkers_[key] = kept ? std::move(kept.mapped()) : std::make_unique<Checker>(*this);
      checker->follow(dependency, index++);
    }
  }
}

std::string_view HealthChecks::last_failure(const std::string& dependency,
                                            const std::string& endpoint) const {
  const auto found = checkers_.find({dependency, endpoint});
  return found != checkers_.end() ? found->second->last_failure() : std::string_view{};
}

}  // namespace ballast::sidecar
