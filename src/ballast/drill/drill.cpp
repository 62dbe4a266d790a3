#include "ballast/drill/drill.hpp"

#include <csignal>
#include <list>
#include <random>
#include <stdexcept>

#include <fmt/format.h>

#include "ballast/drill/load.hpp"
#include "ballast/drill/post.hpp"
#include "ballast/net/signal.hpp"

namespace ballast::drill {
namespace {

/// It is also part of idempotency keys, which must not repeat those of any earlier run.
std::string fresh_name() {
  std::random_device device;
  return fmt::format("drill-{:08x}{:08x}", device(), device());
}

class Driver : Pinned {
 public:
  Driver(const rules::Plan& plan, const std::string& token)
      : plan_{plan}, terms_{.drill = fresh_name(), .token = token, .lease = plan.lease} {
    for (const auto& [service, address] : plan.sidecars) posts_.emplace_back(loop_, plan, service, terms_);
  }

  std::vector<config::Problem> vet() {
    config::Report report{plan_.file};
    loop_.read_clock();
    for (Post& post : posts_) post.vet(report);
    await_answers();
    for (const Post& post : posts_) {
      if (!post.trouble().empty()) throw std::runtime_error{post.trouble()};
    }
    return report.sorted();
  }

  rules::Result run(const OnPhase& on_phase) {
    rules::Experiment experiment{plan_, loop_.read_clock()};
    net::Callback interrupt{[&] {
      experiment.halt("it was interrupted", loop_.now());
      loop_.stop();
    }};
    std::list<net::Signal> signals;
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) signals.emplace_back(loop_, number, interrupt);
    std::list<Load> loads;
    for (const rules::Load& load : plan_.loads)
      loads.emplace_back(loop_, load, fmt::format("{}-{}", terms_.drill, loads.size()), experiment);

    for (std::size_t announced = 0; !experiment.is_over();) {
      const std::vector<rules::Phase>& phases = experiment.result().phases;
      if (announced < phases.size()) on_phase(phases[announced++]);
      run_for(rules::Experiment::tick);
      std::vector<Duration> waiting;
      for (const Load& load : loads) load.list_waiting(waiting);
      experiment.advance(loop_.read_clock(), waiting);
      for (Load& load : loads) load.scale(experiment.stage() != nullptr ? experiment.stage()->load : 1);
      for (Post& post : posts_) post.attend(experiment);
    }
    loads.clear();
    await_answers();
    return experiment.result();
  }

 private:
  void run_for(Duration span) {
    alarm_.set(after(loop_.read_clock(), span));
    loop_.run();
  }

  /// Each request has a timeout, so this ends.
  void await_answers() {
    while (!std::ranges::all_of(posts_, &Post::is_idle)) run_for(std::chrono::milliseconds{5});
  }

  const rules::Plan& plan_;
  const Link::Terms terms_;
  net::Loop loop_;
  net::Callback stop_{[this] { loop_.stop(); }};
  net::Timer alarm_{loop_, stop_};
  std::list<Post> posts_;
};

}  // namespace

std::expected<rules::Result, std::vector<config::Problem>> run(const rules::Plan& plan,
                                                               const std::string& token,
                                                               const OnPhase& on_phase) {
  Driver driver{plan, token};
  if (std::vector<config::Problem> problems = driver.vet(); !problems.empty())
    return std::unexpected{std::move(problems)};
  return driver.run(on_phase);
}

}  // namespace ballast::drill
