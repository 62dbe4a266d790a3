#pragma once

#include <string>
#include <utility>

#include <grpcpp/support/status.h>

#include "ballast/library/client/headers.hpp"

namespace ballast {

/// A message, which a call takes as it is, or in braces with its metadata.
template <class Message>
struct GrpcRequest {
  GrpcRequest(Message given, HeaderList its_metadata = {})  // NOLINT(*-explicit-*)
      : message{std::move(given)}, metadata{std::move(its_metadata)} {}

  Message message;
  HeaderList metadata;
};

/// The cause of an attempt whose status is not OK.
struct GrpcError {
  grpc::Status status{};
  /// The reply's trailers, and then its headers.
  HeaderList metadata{};

  /// Such as "gRPC status 5: no such item".
  [[nodiscard]] std::string message() const {
    const std::string words = status.error_message();
    return "gRPC status " + std::to_string(status.error_code()) + (words.empty() ? words : ": " + words);
  }
};

}  // namespace ballast
