#pragma once

// The library with `async_call`, for the target ballast::asio.

#include "ballast/asio/async_call.hpp"
#include "ballast/ballast.hpp"
