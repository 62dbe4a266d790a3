#pragma once

#include "ballast/core/priority.hpp"
#include "ballast/core/time.hpp"

namespace ballast {

/// A rate limiter's answer.
struct Turn {
  bool granted = true;
  /// If granted, how long to wait before going ahead. If not, how long until asking again can succeed.
  Duration wait{};
};

}  // namespace ballast
