#include "ballast/demo/serve/serve.hpp"

#include <csignal>
#include <cstdio>
#include <deque>

#include <fmt/format.h>

#include "ballast/demo/serve/control_page.hpp"
#include "ballast/demo/serve/directions.hpp"
#include "ballast/demo/serve/order_service.hpp"
#include "ballast/demo/sidecar_process.hpp"
#include "ballast/net/signal.hpp"

namespace ballast::demo {

void serve(const Options& options) {
  using namespace std::chrono_literals;

  net::Loop loop;
  bool stopping = false;
  net::Callback stop{[&] {
    stopping = true;
    loop.stop();
  }};
  net::Callback pause{[&] { loop.stop(); }};
  const net::Signal interrupted{loop, SIGINT, stop};
  const net::Signal terminated{loop, SIGTERM, stop};
  const net::Signal hung_up{loop, SIGHUP, stop};
  const net::Signal child_changed{loop, SIGCHLD, pause};

  const Layout layout{options.free_ports};
  std::deque<Supplier> suppliers;
  for (const auto& [name, work] : {std::pair{"inventory", 8ms}, {"coupons", 5ms}, {"payment", 30ms}})
    suppliers.emplace_back(loop, name, layout.own_port(name), work);
  OrderService orders{loop, layout};

  std::deque<SidecarProcess> sidecars;
  for (const Layout::Site& site : layout.sites()) sidecars.emplace_back(site.path.string());
  // A sidecar opens its admin port last.
  for (std::size_t i = 0; i < sidecars.size(); ++i)
    sidecars[i].wait_until_listening(layout.sites()[i].file.admin->port);

  Shoppers shoppers{loop, layout.gateway_port()};
  shoppers.set_active(!options.no_load);
  ControlPage page{loop, layout, suppliers, shoppers};
  fmt::print("{}", options.json ? directions_as_json(layout) : directions_as_text(layout, !options.no_load));
  std::fflush(stdout);

  // The children are checked between runs of the loop, because no exception may pass through it.
  while (!stopping) {
    for (SidecarProcess& sidecar : sidecars) sidecar.check_alive();
    loop.run();
  }
}

}  // namespace ballast::demo
