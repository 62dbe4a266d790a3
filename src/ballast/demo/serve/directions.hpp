#pragma once

#include <string>

#include <boost/json/object.hpp>

#include "ballast/demo/serve/layout.hpp"

// Where the parts of the running demo are.

namespace ballast::demo {

/// By service.
[[nodiscard]] boost::json::object admin_addresses(const Layout& layout);

[[nodiscard]] std::string directions_as_json(const Layout& layout);
[[nodiscard]] std::string directions_as_text(const Layout& layout, bool with_load);

}  // namespace ballast::demo
