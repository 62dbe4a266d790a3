#pragma once

// The library with `CurlClient`, for the target ballast::curl.

#include "ballast/ballast.hpp"
#include "ballast/curl/client.hpp"
