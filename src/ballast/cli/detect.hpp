#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ballast::cli {

struct DetectOptions {
  /// The goal, if none is given.
  static constexpr std::string_view usual_mistake_every = "1h";

  /// A path, or "-" for standard input.
  std::string trace{};
  std::string column{};
  std::optional<std::string> unit{};
  std::optional<std::string> interval{};
  std::optional<std::string> outage{};
  std::optional<std::string> detect_in{};
  std::optional<std::string> mistake_every{};
  bool json = false;
};

/// Fails if no setting meets the goal.
int detect(DetectOptions options);

}  // namespace ballast::cli
