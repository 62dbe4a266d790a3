#pragma once

#include <string_view>

namespace ballast::process {

/// A program that makes a `Process` calls this first, with the name that it was started as. If that is a
/// warden's, it does the warden's work and exits.
void serve_if_warden(std::string_view name);

}  // namespace ballast::process
