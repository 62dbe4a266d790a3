#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace ballast {

/// Whose call it is. Only a hash of the name is kept, so a long name costs no memory. Calls that name no
/// tenant are all of one.
class Tenant {
 public:
  constexpr Tenant() = default;

  template <std::convertible_to<std::string_view> Name>
  Tenant(const Name& name)  // NOLINT(*-explicit-*)
      : key_{std::string_view{name}.empty() ? 0 : std::hash<std::string_view>{}(name)} {}

  [[nodiscard]] std::uint64_t key() const { return key_; }

 private:
  std::uint64_t key_ = 0;
};

}  // namespace ballast
