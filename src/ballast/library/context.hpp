#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "ballast/core/priority.hpp"
#include "ballast/library/time/clock.hpp"

namespace ballast {

/// Gives the value of a header, or nothing if there is none. It must ignore the case of `name`.
using HeaderReader = std::function<std::string(std::string_view name)>;
using HeaderWriter = std::function<void(std::string_view name, std::string_view value)>;

/// Only a trusted caller can raise the priority.
enum class Caller : std::uint8_t { untrusted, trusted };

/// What a request inherits from the hops above it. Read it as the request arrives, and give it to each call
/// that is made for the request. Work that outlives the request must not use it.
struct Context {
  Instant deadline = never;
  /// No value makes the next call the first hop of its chain.
  std::optional<std::uint8_t> retries{};
  Priority priority = Priority::normal;
  Caller caller = Caller::trusted;

  [[nodiscard]] static Context read(const HeaderReader& header, Caller caller = Caller::untrusted,
                                    const Clock& clock = {});

  /// `baggage` is the value that the request would otherwise carry. Its other members are kept.
  void write(const HeaderWriter& header, std::string_view baggage = {}, const Clock& clock = {}) const;
};

}  // namespace ballast
