#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <grpcpp/client_context.h>
#include <grpcpp/support/channel_arguments.h>

#include "ballast/library/client/setup.hpp"

namespace ballast {

struct GrpcOptions {
  /// The target to call if the policy has no endpoints.
  std::string address{};
  /// Whether calls carry their retries and priority. gRPC's own deadline travels in any case.
  bool propagate = true;
  /// Each code counts as the HTTP status that it stands for.
  std::vector<unsigned> retry_statuses = detail::usual_retry_statuses();
  /// They read replies, and run the handlers of `async_call`.
  std::size_t threads = 1;
  /// For each channel.
  grpc::ChannelArguments arguments{};
  /// Sets call credentials, compression and the like on each attempt's context, on any thread.
  std::function<void(grpc::ClientContext&)> configure{};
};

}  // namespace ballast
