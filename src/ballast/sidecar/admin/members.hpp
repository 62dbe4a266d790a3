#pragma once

#include <boost/json/value.hpp>

#include "ballast/sidecar/members/source.hpp"

namespace ballast::sidecar::admin {

/// The part of the status that is about the members.
[[nodiscard]] boost::json::value describe_members(const MembersView& view);

}  // namespace ballast::sidecar::admin
