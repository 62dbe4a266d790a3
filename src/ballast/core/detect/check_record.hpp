#pragma once

#include <cstdint>

namespace ballast {

/// How many checks in a row it takes to change a verdict.
struct CheckRule {
  std::uint32_t failures = 3;
  std::uint32_t successes = 2;

  bool operator==(const CheckRule&) const = default;
};

/// The verdict of repeated checks of one target, which is up until they say otherwise.
///
/// Until a check has passed there is no good record to weigh against, so the latest result alone decides.
class CheckRecord {
 public:
  /// Returns whether the verdict has changed.
  bool note(bool passed, CheckRule rule) {
    const bool is_unproven = passed_ == 0;
    ++(passed ? passed_ : failed_);
    dissent_ = passed == down_ ? dissent_ + 1 : 0;
    if (dissent_ == 0 || (!is_unproven && dissent_ < (passed ? rule.successes : rule.failures))) return false;
    down_ = !passed;
    dissent_ = 0;
    return true;
  }

  [[nodiscard]] bool is_down() const { return down_; }
  [[nodiscard]] std::uint64_t passed() const { return passed_; }
  [[nodiscard]] std::uint64_t failed() const { return failed_; }

 private:
  std::uint64_t passed_ = 0;
  std::uint64_t failed_ = 0;
  std::uint32_t dissent_ = 0;  // the results in a row that disagree with the verdict
  bool down_ = false;
};

}  // namespace ballast
