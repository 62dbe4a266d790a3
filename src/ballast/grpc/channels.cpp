#include "ballast/grpc/channels.hpp"

#include <algorithm>
#include <span>
#include <string_view>

#include <grpcpp/create_channel.h>

namespace ballast::detail {
namespace {

const grpc_arg* find_argument(const grpc::ChannelArguments& arguments, std::string_view key) {
  const grpc_channel_args plain = arguments.c_channel_args();
  const std::span all{plain.args, plain.num_args};
  const auto found =
      std::ranges::find(all, key, [](const grpc_arg& one) { return std::string_view{one.key}; });
  return found != all.end() ? &*found : nullptr;
}

grpc::ChannelArguments with_defaults(grpc::ChannelArguments arguments) {
  const auto by_default = [&arguments](const char* key, int value) {
    if (find_argument(arguments, key) == nullptr) arguments.SetInt(key, value);
  };
  by_default(GRPC_ARG_ENABLE_RETRIES, 0);
  by_default(GRPC_ARG_ENABLE_HTTP_PROXY, 0);  // or a variable of the environment would divert the calls
  // gRPC would leave an endpoint that has come back untried for up to two minutes.
  by_default(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  by_default(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  return arguments;
}

}  // namespace

Channels::Channels(Policy given_policy, const std::shared_ptr<grpc::ChannelCredentials>& credentials,
                   GrpcOptions given_options)
    : policy{std::move(given_policy)}, options{std::move(given_options)} {
  if (!credentials) refuse_client(policy, "the credentials are null");
  if (options.threads == 0) refuse_client(policy, "`threads` must be at least 1");
  const grpc::ChannelArguments arguments = with_defaults(options.arguments);
  const grpc_arg& retries = *find_argument(arguments, GRPC_ARG_ENABLE_RETRIES);
  if (retries.type != GRPC_ARG_INTEGER || retries.value.integer != 0) {
    refuse_client(policy,
                  "gRPC's own retries could run a write twice; leave " GRPC_ARG_ENABLE_RETRIES " out");
  }

  for (const std::string& address : addresses_of(policy, options.address)) {
    // Dropping the scheme could send in clear what was meant for TLS.
    if (address.starts_with("http://") || address.starts_with("https://"))
      refuse_client(policy, "write an endpoint as host:port, since the credentials decide on TLS");
    to.push_back(grpc::CreateCustomChannel(address, credentials, arguments));
  }
}

}  // namespace ballast::detail
