#pragma once

// The library with `load_policies`, for the target ballast::yaml.

#include "ballast/ballast.hpp"
#include "ballast/yaml/policies.hpp"
