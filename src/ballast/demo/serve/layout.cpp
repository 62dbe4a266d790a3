#include "ballast/demo/serve/layout.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <fstream>

#include <embedded/order_files.hpp>
#include <fmt/format.h>

#include "ballast/config/load.hpp"

namespace ballast::demo {
namespace {

constexpr std::uint16_t usual_page_port = 9909;
constexpr auto file_names = std::to_array<std::string_view>(
    {"gateway.yaml", "orders.yaml", "inventory.yaml", "coupons.yaml", "payment.yaml"});

constexpr std::string_view demo_keys = "\n# For the demo:\nthreads: 1\n";

std::string_view example(std::string_view name) {
  return std::ranges::find(embedded::order_files, name, [](const auto& file) { return file.first; })->second;
}

}  // namespace

Layout::Layout(bool free_ports) : free_ports_{free_ports}, page_port_{reserve(usual_page_port, "its page")} {
  for (const std::string_view name : file_names) {
    const std::filesystem::path path = folder() / name;
    if (!(std::ofstream{path} << reserve_all(example(name), name) << demo_keys << std::flush))
      throw std::runtime_error{"cannot write " + path.string()};
    auto file = config::load(path);
    if (!file) throw std::runtime_error{to_string(file.error().front())};
    sites_.push_back({.path = path, .file = std::move(*file)});
  }
}

const config::File& Layout::file_of(std::string_view service) const {
  return std::ranges::find_if(sites_, [&](const Site& site) { return site.file.service == service; })->file;
}

std::uint16_t Layout::own_port(std::string_view service) const {
  return file_of(service).inbound->endpoints.front().port;
}

std::uint16_t Layout::port_towards(std::string_view dependency) const {
  return std::ranges::find(file_of("orders").dependencies, dependency, &config::Dependency::name)
      ->listen.port;
}

std::uint16_t Layout::reserve(std::uint16_t usual, std::string_view user) {
  try {
    return ports_.try_emplace(usual, free_ports_ ? std::uint16_t{0} : usual).first->second.number();
  } catch (const std::system_error& error) {
    if (free_ports_ || error.code() != std::errc::address_in_use) throw;
    throw std::runtime_error{
        fmt::format("{} is taken, and the demo needs it for {}. Stop what listens there, or add --free-ports",
                    loopback_address(usual), user)};
  }
}

/// Gives `text` with the ports that were reserved for those that it names.
std::string Layout::reserve_all(std::string_view text, std::string_view user) {
  const std::string host = std::string{loopback} + ":";
  std::string moved;
  while (text.contains(host)) {
    const std::size_t start = text.find(host);
    std::uint16_t usual = 0;
    const char* const end = std::from_chars(text.begin() + start + host.size(), text.end(), usual).ptr;
    moved.append(text.substr(0, start)).append(loopback_address(reserve(usual, user)));
    text = {end, text.end()};
  }
  return moved.append(text);
}

}  // namespace ballast::demo
