#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "ballast/http/fetch.hpp"
#include "ballast/tools/drill/experiment.hpp"
#include "ballast/traffic/arrivals.hpp"

namespace ballast::drill {

/// Sends one of a drill's loads, and tells the experiment how each request ends. Latency counts from when a
/// request was due, so a drill that falls behind hides nothing.
class Load : Pinned {
 public:
  /// `label` is unique to this load of this run.
  Load(net::Loop& loop, const tools::drill::Load& plan, std::string label,
       tools::drill::Experiment& experiment);

  void scale(double factor) { arrivals_.set_rate(plan_.per_second * factor); }
  /// Adds the ages of the requests that are unanswered.
  void list_waiting(std::vector<Duration>& ages) const;

 private:
  struct Pending {
    Instant due;
    std::optional<http::Fetch> fetch;
  };

  void send(Instant due);
  void note(const http::Fetch::Result& result, Instant due);

  net::Loop& loop_;
  const tools::drill::Load& plan_;
  const std::string label_;
  tools::drill::Experiment& experiment_;
  http::Pool pool_;
  std::list<Pending> pending_;
  std::uint64_t sent_ = 0;
  traffic::Arrivals arrivals_;
};

}  // namespace ballast::drill
