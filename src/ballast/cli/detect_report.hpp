#pragma once

#include <string>

#include <boost/json/value.hpp>

namespace ballast::cli {

/// What `ballast detect --json` prints, for people.
[[nodiscard]] std::string detect_report(const boost::json::value& findings);

}  // namespace ballast::cli
