#include "ballast/sidecar/health/grpc_health.hpp"

#include <fmt/format.h>

#include "ballast/sidecar/proxy/grpc.hpp"

namespace ballast::sidecar::grpc {
namespace {

// The bytes with which Protocol Buffers begin field 1, if it is a text and if it is a number.
constexpr char first_text = 0x0A;
constexpr char first_number = 0x08;

std::optional<std::uint64_t> health_call_code(const http::Fetch::Reply& reply) {
  for (const auto& [name, value] : reply.trailers) {
    if (name == "grpc-status") return whole_number(value);
  }
  return whole_number(reply.head->value_of("grpc-status"));
}

}  // namespace

http::Fetch::Request health_request(std::string_view service) {
  std::string body(prefix_size, '\0');
  if (!service.empty()) body.append({first_text, static_cast<char>(service.size())}).append(service);
  body[prefix_size - 1] = static_cast<char>(body.size() - prefix_size);
  return {.method = "POST",
          .target = "/grpc.health.v1.Health/Check",
          .fields = {{"content-type", "application/grpc"}},
          .body = std::move(body),
          .accepts_trailers = true};
}

std::optional<std::string> objection_in(const http::Fetch::Reply& reply) {
  const std::optional<std::uint64_t> code = health_call_code(reply);
  if (!code) return "the reply is not gRPC";
  if (*code == 5) return "it does not know that service";
  if (*code == 12) return "it does not implement grpc.health.v1";
  if (*code != 0) return fmt::format("it answered with gRPC status {}", *code);

  if (reply.body.size() < prefix_size || reply.body.front() != '\0') return "its message cannot be read";
  // Fields are written in the order of their numbers, and one that is zero is left out.
  const std::string_view message = std::string_view{reply.body}.substr(prefix_size);
  switch (message.size() >= 2 && message[0] == first_number ? message[1] : 0) {
    case 1: return std::nullopt;
    case 2: return "it answered NOT_SERVING";
    case 3: return "it answered SERVICE_UNKNOWN";
    default: return "it answered UNKNOWN";
  }
}

}  // namespace ballast::sidecar::grpc
