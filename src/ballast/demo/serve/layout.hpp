#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/config/model.hpp"
#include "ballast/demo/loopback.hpp"
#include "ballast/demo/temporary_folder.hpp"

namespace ballast::demo {

/// The files of `examples/orders`, written to a temporary folder, with a hold on every port that they name.
class Layout : Pinned {
 public:
  struct Site {
    std::filesystem::path path;
    config::File file;
  };

  /// With `free_ports`, each port is moved to one that the system picks. Throws if a port is taken.
  explicit Layout(bool free_ports);

  /// In the order in which a request reaches them.
  [[nodiscard]] const std::vector<Site>& sites() const { return sites_; }
  [[nodiscard]] const config::File& file_of(std::string_view service) const;
  [[nodiscard]] std::filesystem::path folder() const { return folder_.path(); }

  [[nodiscard]] std::uint16_t page_port() const { return page_port_; }
  [[nodiscard]] std::uint16_t gateway_port() const { return file_of("gateway").gateway->listen.port; }
  /// Where the service itself listens, behind its sidecar.
  [[nodiscard]] std::uint16_t own_port(std::string_view service) const;
  /// Where orders calls this dependency.
  [[nodiscard]] std::uint16_t port_towards(std::string_view dependency) const;

 private:
  std::uint16_t reserve(std::uint16_t usual, std::string_view user);
  std::string reserve_all(std::string_view text, std::string_view user);

  bool free_ports_;
  /// By the number in the example.
  std::map<std::uint16_t, ReservedPort> ports_;
  std::uint16_t page_port_;
  TemporaryFolder folder_;
  std::vector<Site> sites_;
};

}  // namespace ballast::demo
