#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "ballast/config/model.hpp"
#include "ballast/core/gossip/seal.hpp"

namespace ballast::sidecar {

/// Its message never holds a key.
class KeyringError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The keys of a group that gossips. The first seals, and any is accepted, so they can change one at a time.
class Keyring final : public gossip::Seal {
 public:
  /// From `key_file` or else the environment; none if there is no gossip. Throws `KeyringError`.
  explicit Keyring(const config::Members& members);

  [[nodiscard]] Tag tag_for(std::string_view bytes) const override;
  [[nodiscard]] bool accepts(std::string_view bytes, const Tag& tag) const override;

 private:
  void read_file(const std::string& path);
  void add_keys(std::string_view line, const std::string& source);

  std::vector<std::string> keys_;
};

}  // namespace ballast::sidecar
