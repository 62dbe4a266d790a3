#pragma once

#include <string>

#include <boost/json/value.hpp>

// Values from a sidecar's documents, as a table shows them. Each throws if its value is of another kind.

namespace ballast::cli::cell {

/// Whatever answered, it must not send control characters to the terminal.
[[nodiscard]] std::string text(const boost::json::value& value);

[[nodiscard]] std::string count(const boost::json::value& value);

/// An object's counts that are not zero, as in "budget 3, load 1".
[[nodiscard]] std::string breakdown(const boost::json::value& counts);

// These show null as a dash.
[[nodiscard]] std::string percent(const boost::json::value& share);
[[nodiscard]] std::string latency(const boost::json::value& seconds);
[[nodiscard]] std::string span(const boost::json::value& seconds);

}  // namespace ballast::cli::cell
