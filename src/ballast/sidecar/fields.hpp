#pragma once

#include <string_view>

#include "ballast/context/replies.hpp"

// The names of the fields that the sidecar writes.

namespace ballast::sidecar {

using context::degraded_field;
using context::executed_field;
using context::key_field;
using context::key_member;
using context::reason_field;
using context::replayed_field;
inline constexpr std::string_view unguarded_field = "Ballast-Unguarded";

}  // namespace ballast::sidecar
