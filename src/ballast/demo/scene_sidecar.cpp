#include "ballast/demo/scene_sidecar.hpp"

#include <boost/json/serialize.hpp>
#include <fmt/format.h>

namespace ballast::demo {
namespace {

std::string configuration(std::uint16_t port, std::span<const std::uint16_t> endpoints,
                          std::span<const std::string_view> policy) {
  std::string text = fmt::format(R"(service: demo
admin: off
threads: 1
dependencies:
  inventory:
    listen: {}
    endpoints:
)",
                                 loopback_address(port));
  for (const std::uint16_t endpoint : endpoints)
    text += fmt::format("      - {}\n", loopback_address(endpoint));
  for (const std::string_view line : policy) text += fmt::format("    {}\n", line);
  return text;
}

}  // namespace

SceneSidecar::SceneSidecar(std::span<const std::uint16_t> endpoints, const Scene& scene) {
  std::string file = configuration(port(), endpoints, scene.policy);
  if (scene.lost_receipts) {
    const std::string store = "sqlite:" + (store_folder_.emplace().path() / "keys.db").string();
    file += "store: " + boost::json::serialize(boost::json::string_view{store}) + "\n";
  }
  process_.emplace(SidecarProcess::standard_input, file);
}

void SceneSidecar::wait_until_listening() {
  process_->wait_until_listening(port());
  store_folder_.reset();
}

}  // namespace ballast::demo
