#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/tools/import/properties.hpp"

// Resilience4j's part of the properties, by module, instance and key.

namespace ballast::tools::importing {

struct Setting {
  std::string key{};  ///< As written.
  std::string text{};
  int line = 1;
  bool is_used = false;
};

/// An entry of `instances` or `configs`.
struct Block {
  int line = 1;
  /// By their relaxed keys.
  std::map<std::string, Setting> settings{};
  bool is_used = false;
};

using Blocks = std::map<std::string, Block, std::less<>>;

struct Module {
  /// As Resilience4j spells it.
  std::string_view name;
  Blocks instances{};
  Blocks configs{};
  /// Of its Spring aspect, if that is set. The lowest is the outermost.
  std::optional<std::int64_t> order{};
};

struct Modules {
  Module breaker{.name = "circuitbreaker"};
  Module retry{.name = "retry"};
  Module time_limiter{.name = "timelimiter"};
  Module rate_limiter{.name = "ratelimiter"};
  Module bulkhead{.name = "bulkhead"};
  Module thread_pool{.name = "thread-pool-bulkhead"};

  [[nodiscard]] std::array<Module*, 6> all() {
    return {&breaker, &retry, &time_limiter, &rate_limiter, &bulkhead, &thread_pool};
  }
};

[[nodiscard]] Modules modules_in(const Properties& properties, Notes& notes);

/// Notes each config that no instance builds on, and each setting that nothing has read.
void note_leftovers(const Module& module, Notes& notes);

}  // namespace ballast::tools::importing
