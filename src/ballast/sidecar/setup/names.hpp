#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "ballast/config/model.hpp"
#include "ballast/net/host.hpp"
#include "ballast/net/timer.hpp"

namespace ballast::sidecar {

/// Looks the endpoints' host names up again and again, in the background. The last good addresses stay while
/// the resolver fails or is silent.
class Names final : net::Watcher, Pinned {
 public:
  /// `on_change` is woken when `addresses_of` would answer differently.
  Names(net::Loop& loop, net::Watcher& on_change);

  /// Follows the names in this file, and forgets all others.
  void follow(const config::File& file);

  /// Empty while the name can stand for itself: it is one machine, with at most an address of each family,
  /// and has never moved.
  [[nodiscard]] std::span<const std::string> addresses_of(const std::string& name) const;

 private:
  struct Name {
    Name(net::Loop& loop, const std::string& name) : host{loop, {.host = name, .port = 1}} {}

    net::Host host;
    std::vector<std::string> addresses;  // sorted
    bool stands_for_itself = true;
  };

  void wake() override;

  net::Loop& loop_;
  net::Watcher& on_change_;
  std::map<std::string, Name> names_;
  net::Timer timer_;
};

}  // namespace ballast::sidecar
