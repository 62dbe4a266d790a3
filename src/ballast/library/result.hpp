#pragma once

#include <expected>
#include <utility>

#include "ballast/library/error.hpp"

namespace ballast {

/// A `std::expected` that also says how the call went.
template <class T>
class [[nodiscard]] Result : public std::expected<T, Error> {
 public:
  /// `content` is what `std::expected` is constructed from.
  template <class... Content>
  Result(const Ending& ending, bool from_fallback, Content&&... content)
      : std::expected<T, Error>{std::forward<Content>(content)...},
        attempts_{ending.attempts},
        reason_{ending.reason},
        executed_{ending.executed},
        from_fallback_{from_fallback} {}

  [[nodiscard]] bool from_fallback() const { return from_fallback_; }
  /// How the call to the dependency ended, and so why the fallback ran if it did.
  [[nodiscard]] Reason reason() const { return reason_; }
  [[nodiscard]] Executed executed() const { return executed_; }
  [[nodiscard]] std::uint32_t attempts() const { return attempts_; }

 private:
  std::uint32_t attempts_;
  Reason reason_;
  Executed executed_;
  bool from_fallback_;
};

}  // namespace ballast
