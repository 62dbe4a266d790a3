#include "ballast/sidecar/proxy/problem.hpp"

#include <boost/container/small_vector.hpp>
#include <fmt/compile.h>
#include <fmt/format.h>

#include "ballast/http/status.hpp"
#include "ballast/sidecar/fields.hpp"
#include "ballast/sidecar/proxy/grpc.hpp"

namespace ballast::sidecar {

Problem problem_for(Reason reason) {
  const auto problem = [reason](std::string_view proxy_error, std::string_view detail) {
    return Problem{.status = context::status_for(reason),
                   .reason = name_of(reason),
                   .proxy_error = proxy_error,
                   .detail = detail};
  };
  switch (reason) {
    case Reason::rate_limited: return problem("http_request_error", "The rate limit is used up.");
    case Reason::breaker_open:
      return problem("destination_unavailable",
                     "The breaker is open, because calls failed or were slow, or because it was forced.");
    case Reason::bulkhead_full:
      return problem("connection_limit_reached", "As many calls as are allowed are already running.");
    case Reason::out_of_resources:
      return problem("proxy_internal_error", "Ballast has no descriptor left for a connection.");
    case Reason::no_members: return problem("destination_unavailable", "No member of the service is ready.");
    case Reason::fallback_forced:
      return problem("destination_unavailable", "The fallback is forced, and has no answer to this request.");
    case Reason::timeout: return problem("http_response_timeout", "No reply came in time.");
    case Reason::unreachable: return problem("destination_unavailable", "No connection could be made.");
    default: return problem("connection_terminated", "The connection ended without a valid reply.");
  }
}

Problem problem_for(Reason reason, const net::Failure* failure) {
  Problem problem = problem_for(reason);
  if (failure == nullptr || (reason != Reason::unreachable && reason != Reason::connection_lost))
    return problem;
  problem.cause = failure->why;
  switch (failure->kind) {
    case net::Failure::Kind::unknown_host: problem.proxy_error = "dns_error"; break;
    case net::Failure::Kind::http_protocol: problem.proxy_error = "http_protocol_error"; break;
    case net::Failure::Kind::tls_certificate: problem.proxy_error = "tls_certificate_error"; break;
    case net::Failure::Kind::tls_alert: problem.proxy_error = "tls_alert_received"; break;
    case net::Failure::Kind::tls_protocol: problem.proxy_error = "tls_protocol_error"; break;
    default: break;
  }
  return problem;
}

Problem problem_for(const http::Rejection& rejection) {
  return {.status = rejection.status,
          .reason = (rejection.status == slow_body.status ? slow_body : malformed_body).reason,
          .proxy_error = "http_request_error",
          .detail = rejection.why};
}

std::size_t report(http::ServerStream& caller, const Problem& problem, Executed executed,
                   Duration retry_after, http::Fields extra) {
  // In buffers on the stack, because refusing must stay cheap when every call is refused.
  fmt::memory_buffer detail;
  fmt::memory_buffer proxy_status;
  detail.append(problem.detail);
  fmt::format_to(fmt::appender{proxy_status}, FMT_COMPILE("ballast; error={}"), problem.proxy_error);
  if (!problem.cause.empty()) {
    detail.resize(detail.size() - 1);  // without its full stop
    fmt::format_to(fmt::appender{detail}, FMT_COMPILE(": {}."), problem.cause);
    fmt::format_to(fmt::appender{proxy_status}, FMT_COMPILE(R"(; details="{}")"), problem.cause);
  }
  const std::string_view whole_detail{detail.data(), detail.size()};
  const fmt::format_int seconds{std::chrono::ceil<std::chrono::seconds>(retry_after).count()};

  boost::container::small_vector<http::Field, 8> fields{
      {.name = "Content-Type", .value = "application/problem+json"},
      {.name = reason_field, .value = problem.reason},
      {.name = executed_field, .value = name_of(executed)},
      {.name = "Proxy-Status", .value = {proxy_status.data(), proxy_status.size()}},
  };
  if (retry_after > Duration::zero())
    fields.push_back({.name = "Retry-After", .value = {seconds.data(), seconds.size()}});
  fields.insert(fields.end(), extra.begin(), extra.end());
  if (grpc::is_call(caller.request())) {
    grpc::answer(caller, problem.status, {fields.data(), fields.size()}, whole_detail, retry_after);
    return 0;
  }

  fmt::memory_buffer body;
  fmt::format_to(fmt::appender{body},
                 FMT_COMPILE(R"({{"title":"{}","status":{},"detail":"{}","reason":"{}","executed":"{}"}})"
                             "\n"),
                 http::phrase_of(problem.status), problem.status, whole_detail, problem.reason,
                 name_of(executed));
  http::answer(caller, problem.status, {fields.data(), fields.size()}, {body.data(), body.size()});
  return caller.request().method == "HEAD" ? 0 : body.size();
}

}  // namespace ballast::sidecar
