#pragma once

#include <optional>
#include <string>

#include <grpcpp/client_context.h>
#include <grpcpp/server_context.h>

#include "ballast/library/client/headers.hpp"
#include "ballast/library/context.hpp"

namespace ballast {

/// What a call to this server inherits, gRPC's own deadline included. Read it as the call arrives.
[[nodiscard]] Context context_of(const grpc::ServerContextBase& call, Caller caller = Caller::untrusted);

/// Its baggage, to be given to the calls that are made for it.
[[nodiscard]] Header baggage_of(const grpc::ServerContextBase& call);

namespace detail {

/// Why gRPC would not send this, if it would not. Its own answer is to abort the process.
[[nodiscard]] std::optional<std::string> flaw_in_metadata(const HeaderList& metadata);

void add_metadata(grpc::ClientContext& context, const HeaderList& metadata);

/// Of a call that has ended: its trailers, and then its headers.
[[nodiscard]] HeaderList reply_metadata(const grpc::ClientContext& context);

}  // namespace detail
}  // namespace ballast
