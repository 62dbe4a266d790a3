#pragma once

#include <span>
#include <string>

#include "ballast/config/reader.hpp"

// Explains the keys that this version does not take.

namespace ballast::config {

/// Reports an entry that is not among `keys`, and returns the key that it stands in for, if any.
std::string report_stranger(const Field& mapping, const Entry& entry, const std::string& prefix,
                            std::span<const Key> keys);

}  // namespace ballast::config
