#pragma once

// The library with the means to make a write happen once, for the target ballast::once.

#include "ballast/ballast.hpp"
#include "ballast/once/keys.hpp"
#include "ballast/once/lease.hpp"
#include "ballast/once/states.hpp"
#include "ballast/once/tokens.hpp"
#include "ballast/once/versions.hpp"
