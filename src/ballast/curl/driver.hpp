#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>

#include "ballast/curl/session.hpp"
#include "ballast/curl/transfer.hpp"
#include "ballast/library/client/driver.hpp"

namespace ballast::detail {

/// Drives one Call to its end on the calling thread, where a hedge runs beside the first attempt.
class CurlDriver final : ClientDriver {
 public:
  struct Means {
    const CurlOptions& options;
    std::span<const Origin> origins;
    CurlSession& session;
  };

  CurlDriver(const Policy& policy, const Terms& terms, bool can_fall_back, const Means& means,
             const HttpRequest& request, Reply<HttpResponse>& last);

  [[nodiscard]] Ending run();

 private:
  struct Leg {
    std::shared_ptr<Flight> flight;
    std::optional<Transfer> transfer;
    Cause failure;  ///< Why there is no transfer.
  };

  void launch(std::size_t slot, const std::shared_ptr<Flight>& flight) override;
  void interrupt(std::size_t slot) override;

  [[nodiscard]] Transfer::Reuse reuse_for(const AttemptPlan& attempt) const;
  void collect();
  void conclude(Leg& leg, CURLcode code);
  void end(Leg& leg, Reply<HttpResponse> reply, const Reading& reading);

  const Means means_;
  const HttpRequest& request_;
  Reply<HttpResponse>& last_;
  std::array<Leg, Call::slots> legs_;
};

}  // namespace ballast::detail
