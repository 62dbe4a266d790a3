#pragma once

#include <deque>
#include <map>
#include <string>

#include "ballast/demo/serve/layout.hpp"
#include "ballast/demo/serve/shoppers.hpp"
#include "ballast/demo/serve/supplier.hpp"
#include "ballast/sidecar/admin/guard.hpp"
#include "ballast/sidecar/admin/reply.hpp"

namespace ballast::demo {

/// Serves the page that breaks and mends the suppliers. A page may ask only its own origin, so this also
/// relays what the sidecars show.
class ControlPage final : http::Service, Pinned {
 public:
  ControlPage(net::Loop& loop, const Layout& layout, std::deque<Supplier>& suppliers, Shoppers& shoppers);

 private:
  std::unique_ptr<http::Handler> serve(http::ServerStream& stream) override;
  [[nodiscard]] sidecar::admin::Reply reply_to(const http::Head& request);
  [[nodiscard]] bool obey(std::string_view subject, std::string_view order);
  [[nodiscard]] sidecar::admin::Reply state() const;

  struct Relay {
    http::Pool* sidecar;
    std::string target;
  };

  net::Loop& loop_;
  const Layout& layout_;
  std::deque<Supplier>& suppliers_;
  Shoppers& shoppers_;
  const sidecar::admin::Guard guard_{{}, loopback, {}};
  std::deque<http::Pool> admins_;
  /// By the path at which each is asked for here.
  std::map<std::string, Relay, std::less<>> relays_;
  LoopbackServer server_;
};

}  // namespace ballast::demo
