#pragma once

#include <expected>
#include <utility>

#include "ballast/once/error.hpp"

namespace ballast {

/// A `std::expected` that also says where it came from.
template <class T>
class [[nodiscard]] Once : public std::expected<T, OnceError> {
 public:
  Once(std::expected<T, OnceError> content, bool replayed, bool unguarded)
      : std::expected<T, OnceError>{std::move(content)}, replayed_{replayed}, unguarded_{unguarded} {}

  /// It is the result of another run.
  [[nodiscard]] bool replayed() const { return replayed_; }
  /// The store failed, and the settings let the callee's result through all the same.
  [[nodiscard]] bool unguarded() const { return unguarded_; }

 private:
  bool replayed_;
  bool unguarded_;
};

}  // namespace ballast
