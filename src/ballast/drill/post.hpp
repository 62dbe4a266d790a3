#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ballast/drill/link.hpp"
#include "ballast/tools/drill/experiment.hpp"

namespace ballast::drill {

/// A drill's dealings with one sidecar: it watches its counts, and keeps its faults in step with the stage.
/// Any trouble halts the experiment, since faults must not go on unwatched.
class Post : Pinned {
 public:
  Post(net::Loop& loop, const tools::drill::Plan& plan, const std::string& service, const Link::Terms& terms);

  /// Starts to ask whether the plan fits this sidecar. The answers are there once it is idle.
  void vet(config::Report& report);
  /// What kept it from being asked; empty if nothing did.
  [[nodiscard]] const std::string& trouble() const { return trouble_; }
  [[nodiscard]] bool is_idle() const { return link_.is_idle(); }

  /// Call it at every tick, and once more when the experiment is over.
  void attend(tools::drill::Experiment& experiment);

 private:
  void vet_subjects(config::Report& report);
  void vet_faults(Link::Faults faults, config::Report& report);
  void watch(tools::drill::Experiment& experiment);
  void keep_faults(tools::drill::Experiment& experiment);

  net::Loop& loop_;
  const tools::drill::Plan& plan_;
  const std::map<std::string, int> subjects_;
  Link link_;
  std::string trouble_;
  tools::drill::Tallies totals_;
  bool is_asking_ = false;

  const tools::drill::Stage* stage_ = nullptr;
  /// Those of the stage that are this sidecar's.
  Link::Faults faults_;
  std::uint32_t serial_ = 0;
  bool is_ordering_ = false;
};

}  // namespace ballast::drill
