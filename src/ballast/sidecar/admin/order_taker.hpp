#pragma once

#include <optional>
#include <string>

#include "ballast/sidecar/admin/overview.hpp"
#include "ballast/sidecar/admin/reply.hpp"

namespace ballast::sidecar::admin {

inline constexpr std::string_view faults_path = "/api/faults";

/// Reads the body of a request that the guard has let in, and has the order in it carried out.
class OrderTaker final : public http::Handler {
 public:
  OrderTaker(http::ServerStream& stream, const Overview& overview, Instant now);

  [[nodiscard]] std::optional<Instant> advance(Instant now) override;

 private:
  /// Nothing while more of the body is to come.
  [[nodiscard]] std::optional<Reply> read(Instant now);
  [[nodiscard]] Reply obey(Instant now);
  [[nodiscard]] Reply inject(Instant now);

  http::ServerStream& stream_;
  const Overview& overview_;
  Instant deadline_;
  std::string body_;
};

}  // namespace ballast::sidecar::admin
