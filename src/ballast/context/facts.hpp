#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "ballast/core/priority.hpp"
#include "ballast/core/time.hpp"

// The wire form of what travels with a request from hop to hop.

namespace ballast::context {

inline constexpr std::string_view timeout_field = "Ballast-Timeout";
inline constexpr std::string_view retries_field = "Ballast-Retries";
inline constexpr std::string_view priority_field = "Ballast-Priority";
inline constexpr std::string_view baggage_field = "baggage";

/// Names a request that one sidecar has handed to its service, so that it knows the request's deadline
/// when the service calls out through it.
struct Ticket {
  std::uint64_t issuer = 0;
  std::uint64_t number = 0;

  bool operator==(const Ticket&) const = default;
};

/// What a request's fields say. A value that cannot be read is ignored, and of two the stricter counts, so
/// no field can undo another.
class Facts {
 public:
  void read_timeout(std::string_view value);
  void read_retries(std::string_view value);
  void read_priority(std::string_view value);
  /// Appends the members that are not ours to `others`, untouched, and drops any that could pass for ours or
  /// for `also_ours`.
  void read_baggage(std::string_view value, std::string& others, std::string_view also_ours = {});

  /// The time left that the caller itself states. A hop of ours repeats its baggage's figure in the field,
  /// and that is not one.
  [[nodiscard]] std::optional<Duration> stated() const {
    return timeout_ == relayed_ ? std::nullopt : timeout_;
  }
  /// The time that the hop above had left when it sent the request.
  [[nodiscard]] std::optional<Duration> relayed() const { return relayed_; }
  [[nodiscard]] std::optional<std::uint8_t> retries() const { return retries_; }
  [[nodiscard]] std::optional<Ticket> ticket() const { return ticket_; }

  /// The field overrides the baggage, so that a service can choose for its own call. Only a trusted caller
  /// can raise it.
  [[nodiscard]] Priority priority(bool trusted) const;

 private:
  void read_member(std::string_view value);

  std::optional<Duration> timeout_;
  std::optional<Duration> relayed_;
  std::optional<std::uint8_t> retries_;
  std::optional<Priority> stated_priority_;
  std::optional<Priority> relayed_priority_;
  std::optional<Ticket> ticket_;
};

/// The values of the fields for one attempt. An empty one is not to be sent.
class Values {
 public:
  Values(Duration left, std::uint8_t retries, Priority priority, const std::optional<Ticket>& ticket = {});

  [[nodiscard]] std::string_view timeout() const { return part(timeout_); }
  [[nodiscard]] std::string_view retries() const { return part(retries_); }
  [[nodiscard]] std::string_view priority() const { return priority_; }

  /// Our member comes first, because a list that grows too long loses its end. `storage` is used only if
  /// there are others.
  [[nodiscard]] std::string_view baggage(std::string_view others, std::string& storage) const;

 private:
  struct Span {
    std::uint8_t start = 0;
    std::uint8_t size = 0;
  };

  Span append(char tag, std::uint64_t number, int base);
  [[nodiscard]] std::string_view part(Span span) const { return {member_.data() + span.start, span.size}; }

  // Such as "ballast=r0.t800.p2". Only letters, digits and dots survive every OpenTelemetry SDK.
  std::array<char, 72> member_;
  std::uint8_t size_ = 0;
  Span timeout_;
  Span retries_;
  std::string_view priority_;
};

}  // namespace ballast::context
