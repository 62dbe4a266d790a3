#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>

#include "ballast/core/random.hpp"
#include "ballast/demo/figures.hpp"
#include "ballast/http/fetch.hpp"

namespace ballast::demo {

/// A plain HTTP client: it keeps connections alive, takes its ports in turn, and gives up on an attempt after
/// `caller_timeout`. If it has attempts left, it repeats a failure at once.
class Client : Pinned {
 public:
  /// Destroying it cancels it.
  class Call : Pinned {
   public:
    /// `on_done` is given the last attempt's result, and may destroy the call.
    Call(Client& client, http::Fetch::Request request, http::Fetch::OnDone on_done);

   private:
    void attempt();

    Client& client_;
    http::Fetch::Request request_;
    http::Fetch::OnDone on_done_;
    unsigned attempts_ = 0;
    std::optional<http::Fetch> fetch_;
  };

  /// It throws away the share `lost_replies` of what it is answered, as a bad network would.
  Client(net::Loop& loop, std::span<const std::uint16_t> ports, unsigned attempts, double lost_replies);

 private:
  net::Loop& loop_;
  std::deque<http::Pool> pools_;
  unsigned attempts_;
  double lost_replies_;
  Random random_{1};
  std::size_t turn_ = 0;
};

[[nodiscard]] Ending ending_of(const http::Fetch::Result& reply);

[[nodiscard]] http::Fetch::Request stock_request(std::string_view baggage = {});
[[nodiscard]] http::Fetch::Request payment(std::size_t number);

}  // namespace ballast::demo
