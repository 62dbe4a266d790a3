#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "ballast/cli/store_choice.hpp"

// `ballast queue`

namespace ballast::cli {

struct QueueOptions {
  StoreOptions store{};
  bool json = false;

  /// Without it, a sidecar's file means its own service and that service's dependencies.
  std::optional<std::string> service{};
  /// Without it, all that are not delivered are listed.
  std::optional<std::string> state{};
  std::size_t limit = 100;

  /// An id, or the Location that ends in it.
  std::string id{};
  /// Prints the body of the request, and nothing else.
  bool body = false;
  /// Goes ahead though that may lose a write, run it twice, or undo a later one.
  bool force = false;
};

/// The words that `state` takes.
[[nodiscard]] std::vector<std::string> queue_states();

int list_queue(const QueueOptions& options);
int show_queued(const QueueOptions& options);
int retry_queued(const QueueOptions& options);
int drop_queued(const QueueOptions& options);

}  // namespace ballast::cli
