#pragma once

#include <memory>
#include <vector>

#include <grpcpp/channel.h>
#include <grpcpp/security/credentials.h>

#include "ballast/grpc/options.hpp"

namespace ballast::detail {

/// What a client's calls share, and keep for as long as they run.
struct Channels {
  /// Throws `std::invalid_argument` if the three cannot work together.
  Channels(Policy given_policy, const std::shared_ptr<grpc::ChannelCredentials>& credentials,
           GrpcOptions given_options);

  const Policy policy;
  const GrpcOptions options;
  /// By the index of an attempt's endpoint.
  std::vector<std::shared_ptr<grpc::Channel>> to;
};

}  // namespace ballast::detail
