#include "ballast/demo/serve/directions.hpp"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fmt/format.h>

#include "ballast/demo/serve/shoppers.hpp"

namespace ballast::demo {

boost::json::object admin_addresses(const Layout& layout) {
  boost::json::object addresses;
  for (const Layout::Site& site : layout.sites()) addresses[site.file.service] = to_string(*site.file.admin);
  return addresses;
}

std::string directions_as_json(const Layout& layout) {
  return serialize(boost::json::object{{"page", loopback_address(layout.page_port())},
                                       {"gateway", loopback_address(layout.gateway_port())},
                                       {"admin", admin_addresses(layout)},
                                       {"folder", layout.folder().string()}}) +
         '\n';
}

std::string directions_as_text(const Layout& layout, bool with_load) {
  std::string text = fmt::format(
      "The order service is running behind five sidecars, with {}.\n\n"
      "  Break it, and watch  http://{}/\n"
      "  Call it              curl -i http://{}/orders/1\n"
      "  Edit its files       {}\n\n"
      "Each sidecar has its own dashboard:\n\n",
      with_load ? fmt::format("{:g} requests a second", Shoppers::per_second) : "no load",
      loopback_address(layout.page_port()), loopback_address(layout.gateway_port()),
      layout.folder().string());
  for (const Layout::Site& site : layout.sites())
    text += fmt::format("  {:<21}http://{}/\n", site.file.service, to_string(*site.file.admin));
  return text + "\nCtrl-C stops it.\n";
}

}  // namespace ballast::demo
