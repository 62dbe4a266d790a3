#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ballast/cli/store_choice.hpp"

// `ballast lease`

namespace ballast::cli {

struct LeaseOptions {
  StoreOptions store{};
  /// To `list`, the start of the names.
  std::string name{};
  bool json = false;
  std::string above{};

  std::string ttl = "10s";
  /// Without it, the wait has no limit.
  std::optional<std::string> wait{};
  std::string holder{};
  std::vector<std::string> command{};
};

/// Returns the command's exit status.
int run_under_lease(const LeaseOptions& options);

int list_leases(const LeaseOptions& options);
int show_lease(const LeaseOptions& options);
int raise_lease(const LeaseOptions& options);

}  // namespace ballast::cli
