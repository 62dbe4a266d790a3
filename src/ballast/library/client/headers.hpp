#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ballast {

/// An HTTP header, or an entry of gRPC's metadata.
struct Header {
  Header(std::string its_name, std::string its_value)
      : name{std::move(its_name)}, value{std::move(its_value)} {}

  /// Ignores case.
  [[nodiscard]] bool is(std::string_view wanted) const;

  std::string name;
  std::string value;
};

using HeaderList = std::vector<Header>;

/// Ignores the case of `name`. The values of a repeated header are joined with commas.
[[nodiscard]] std::optional<std::string> value_of(const HeaderList& headers, std::string_view name);

namespace detail {

/// Whether it is all printable ASCII, which a header of any protocol can hold.
[[nodiscard]] bool is_printable(std::string_view text);

}  // namespace detail
}  // namespace ballast
