#pragma once

#include <cstdint>
#include <expected>
#include <functional>
#include <list>
#include <string>
#include <vector>

#include <boost/json/value.hpp>

#include "ballast/http/fetch.hpp"
#include "ballast/tools/drill/plan.hpp"

namespace ballast::drill {

/// The way to one sidecar's admin port, which no fault touches. No request waits for another.
class Link : Pinned {
 public:
  struct Trouble {
    /// Zero unless a sidecar refused.
    unsigned status = 0;
    std::string why{};
  };

  using Answer = std::expected<boost::json::value, Trouble>;
  /// It may throw if the document is not as a sidecar's, and is then told of that trouble.
  using OnAnswer = std::function<void(const Answer&)>;
  using Faults = std::vector<const tools::drill::PlannedFault*>;

  /// What all links of a drill share.
  struct Terms {
    std::string drill{};
    std::string token{};
    Duration lease{};
  };

  Link(net::Loop& loop, std::string service, const config::Address& address, const Terms& terms);

  [[nodiscard]] const std::string& service() const { return service_; }
  [[nodiscard]] bool is_idle() const { return fetches_.empty(); }

  void ask_status(OnAnswer on_answer);
  /// Asks whether it could be injected.
  void vet(const tools::drill::PlannedFault& fault, OnAnswer on_answer);
  /// Has these faults hold, and no others. The same `serial` again renews them.
  void order(std::uint32_t serial, const Faults& faults, OnAnswer on_answer);

 private:
  void post(boost::json::object order, const Faults& faults, OnAnswer on_answer);
  void send(http::Fetch::Request request, OnAnswer on_answer);
  [[nodiscard]] Answer understand(const http::Fetch::Result& result) const;

  net::Loop& loop_;
  const std::string service_;
  const std::string title_;
  const Terms& terms_;
  http::Pool pool_;
  std::list<std::optional<http::Fetch>> fetches_;
};

}  // namespace ballast::drill
