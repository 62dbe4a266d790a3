#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "ballast/config/table.hpp"
#include "ballast/core/time.hpp"

// A fault to inject. A drill's file and an order to a sidecar spell it with the same keys.

namespace ballast::config {

struct Fault {
  enum class Kind : std::uint8_t {
    // Of an attempt that reaches its endpoint.
    delay,
    slow_body,
    lost_reply,
    // Of one that is sent, and does not.
    error,
    reset,
    black_hole,
    // Of one that gets no connection.
    refused,
    unknown_host,
    expired_certificate,
    lost_zone,
    // Of something else.
    dns_failure,
    store_outage,
    kill,
    pause,
    clock_step,
  };
  enum class Requests : std::uint8_t { reads, writes, all };

  Kind kind = Kind::delay;
  /// The service whose sidecar is meant. It may be empty.
  std::string sidecar{};
  std::string dependency{};
  std::string child{};
  std::string zone{};
  /// Of a delay, or of a step of the clock, which alone may be negative.
  Duration by{};
  unsigned status = 503;
  std::size_t bytes_per_second = 0;
  double share = 1;
  double endpoints = 1;
  Requests requests = Requests::reads;

  [[nodiscard]] bool hits_attempts() const { return kind <= Kind::lost_zone; }
  [[nodiscard]] std::string_view kind_name() const;
  /// Its dependency or child; or else empty.
  [[nodiscard]] const std::string& target() const { return child.empty() ? dependency : child; }
};

inline constexpr std::size_t most_faults = 32;

/// Reports what is wrong, and returns false.
bool read_fault(const Field& field, Fault& fault);

/// How long faults outlive the last word from whoever ordered them.
[[nodiscard]] Kind<Duration> lease_kind();
inline constexpr Duration usual_lease = std::chrono::seconds{2};

/// Such as "delay by 3s in 10% of the reads of coupons".
[[nodiscard]] std::string to_string(const Fault& fault);

}  // namespace ballast::config
