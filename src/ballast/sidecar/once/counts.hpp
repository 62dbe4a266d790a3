#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

namespace ballast::sidecar {

/// What has become of one dependency's guarded writes. Thread-safe.
class WriteCounts {
 public:
  static constexpr auto names = std::to_array<std::string_view>(
      {"ran", "replayed", "unguarded", "key-required", "bad-key", "body-too-large", "key-in-progress",
       "key-mismatch", "key-other-caller", "outcome-unknown", "reply-not-kept", "store-unavailable",
       "fence-required", "stale-token", "token-required", "token-used", "token-invalid"});

  using Values = std::array<std::uint64_t, names.size()>;

  /// Any other `result` is the pipeline's to count.
  void count(std::string_view result) {
    const auto index = static_cast<std::size_t>(std::ranges::find(names, result) - names.begin());
    if (index < names.size()) counts_.at(index).fetch_add(1, std::memory_order_relaxed);
  }

  [[nodiscard]] Values values() const {
    Values all{};
    std::ranges::copy(counts_, all.begin());
    return all;
  }

 private:
  std::array<std::atomic<std::uint64_t>, names.size()> counts_{};
};

}  // namespace ballast::sidecar
