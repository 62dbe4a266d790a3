#pragma once

#include <string>

#include <boost/json/value.hpp>

#include "ballast/tools/drill/tally.hpp"

namespace ballast::drill {

/// A sidecar's counts since its start, by subject. Throws if `status` is no sidecar's.
[[nodiscard]] tools::drill::Tallies totals_in(const boost::json::value& status, Instant now);

/// What was added to `before`. If counts fell, as when a route has gone, that is not known and is taken as
/// nothing.
[[nodiscard]] tools::drill::Tally growth(const tools::drill::Tally& before, tools::drill::Tally total);

}  // namespace ballast::drill
