#pragma once

#include <expected>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "ballast/library/policy.hpp"

namespace ballast {

/// The policies of a configuration file: one for each dependency and route, and "inbound" if it is there.
class Policies {
 public:
  /// Throws `std::out_of_range`, naming what the file has, if it has no such dependency. Throws
  /// `std::invalid_argument` if the file guards its writes with `idempotency`, `fence` or `one_time_token`:
  /// a `Policy` does not apply those, and its caller would go on believing that it did.
  [[nodiscard]] const Policy& at(std::string_view dependency) const;

  /// The route whose `match` is written exactly so. Throws in the same way.
  [[nodiscard]] const Policy& at(std::string_view dependency, std::string_view match) const;

 private:
  friend std::expected<Policies, std::string> load_policies(const std::filesystem::path& path,
                                                            const PolicyOptions& options);

  template <class T>
  using ByName = std::map<std::string, T, std::less<>>;

  struct Level {
    Policy policy;
    std::string guard;  ///< "FILE:LINE: `key`", if it has one.

    [[nodiscard]] const Policy& unguarded() const;
  };

  struct Dependency {
    Level own;
    ByName<Level> routes{};
  };

  ByName<Dependency> dependencies_;
};

/// Reads the sidecar's file, and gives every policy these options. The error has a line for each problem,
/// as "FILE:LINE: what is wrong".
[[nodiscard]] std::expected<Policies, std::string> load_policies(const std::filesystem::path& path,
                                                                 const PolicyOptions& options = {});

}  // namespace ballast
