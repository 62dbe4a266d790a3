#pragma once

// The library with `GrpcClient` and `context_of`, for the target ballast::grpc.

#include "ballast/ballast.hpp"
#include "ballast/grpc/client.hpp"
#include "ballast/grpc/metadata.hpp"
