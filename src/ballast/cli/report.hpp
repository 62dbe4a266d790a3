#pragma once

#include <string>

#include <boost/json/value.hpp>

// A sidecar's documents as text for people. Each throws if its document has another shape.

namespace ballast::cli {

[[nodiscard]] std::string status_report(const boost::json::value& sidecar);
[[nodiscard]] std::string switches_report(const boost::json::value& sidecar);

}  // namespace ballast::cli
