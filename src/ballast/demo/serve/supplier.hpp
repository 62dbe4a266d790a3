#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "ballast/core/random.hpp"
#include "ballast/demo/loopback_server.hpp"

namespace ballast::demo {

enum class Condition : std::uint8_t {
  healthy,
  flaky,    ///< It answers one request in five with 503.
  failing,  ///< It answers every request with 503.
  slow,     ///< It takes 3 s.
  down,     ///< It refuses connections.
};

inline constexpr auto condition_names =
    std::to_array<std::string_view>({"healthy", "flaky", "failing", "slow", "down"});

/// One of the services that orders calls. It can be broken and mended.
class Supplier final : http::Service, Pinned {
 public:
  /// `work` is what a request usually takes.
  Supplier(net::Loop& loop, std::string_view name, std::uint16_t port, Duration work);

  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] Condition condition() const { return condition_; }
  /// Throws `std::system_error` if it cannot listen again.
  void set(Condition condition);

 private:
  std::unique_ptr<http::Handler> serve(http::ServerStream& stream) override;

  net::Loop& loop_;
  std::string_view name_;
  std::uint16_t port_;
  Duration work_;
  Condition condition_ = Condition::healthy;
  Random random_;
  std::optional<LoopbackServer> server_;
};

}  // namespace ballast::demo
