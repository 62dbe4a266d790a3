#include "ballast/sidecar/proxy/grpc.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <boost/container/small_vector.hpp>
#include <fmt/format.h>

#include "ballast/sidecar/fields.hpp"
#include "ballast/sidecar/proxy/problem.hpp"

namespace ballast::sidecar::grpc {
namespace {

using namespace std::chrono_literals;
using FieldList = boost::container::small_vector<http::Field, 12>;

constexpr std::string_view own_type = "application/grpc";
constexpr std::string_view status_field = "grpc-status";
constexpr std::string_view message_field = "grpc-message";

enum class Code : std::uint8_t {
  ok,
  cancelled,
  unknown,
  invalid_argument,
  deadline_exceeded,
  not_found,
  already_exists,
  permission_denied,
  resource_exhausted,
  failed_precondition,
  aborted,
  out_of_range,
  unimplemented,
  internal,
  unavailable,
  data_loss,
  unauthenticated,
};

constexpr auto units = std::to_array<std::pair<char, Duration>>(
    {{'n', 1ns}, {'u', 1us}, {'m', 1ms}, {'S', 1s}, {'M', 1min}, {'H', 1h}});
constexpr std::size_t most_digits = 8;
constexpr Duration::rep largest_count = 99'999'999;

/// Clients refuse trailers of more than 8 KiB.
constexpr std::size_t longest_explanation = 2048;

std::optional<std::string_view> value_in(http::Fields fields, std::string_view name) {
  const auto found = std::ranges::find_if(
      fields, [name](const http::Field& field) { return http::same_token(field.name, name); });
  return found != fields.end() ? std::optional{found->value} : std::nullopt;
}

std::optional<Code> code_in(http::Fields fields) {
  const std::optional<std::string_view> value = value_in(fields, status_field);
  if (!value) return std::nullopt;
  const std::optional<std::uint64_t> number = whole_number(*value);
  return number && *number <= std::to_underlying(Code::unauthenticated) ? static_cast<Code>(*number)
                                                                        : Code::unknown;
}

Code code_for(unsigned status, http::Fields fields) {
  switch (status) {
    case 401: return Code::unauthenticated;
    case 403: return Code::permission_denied;
    case 404: return Code::not_found;
    case 405:
    case 501: return Code::unimplemented;
    case 408:
    case 504: return Code::deadline_exceeded;
    case 409: {
      // ABORTED invites another try, which our other conflicts must not.
      const std::string_view reason = value_in(fields, reason_field).value_or("");
      const bool passes = reason == key_in_progress.reason || reason == context::tie_lost;
      return passes || value_in(fields, degraded_field) ? Code::aborted : Code::failed_precondition;
    }
    case 410:
    case 412:
    case 428: return Code::failed_precondition;
    case 429: return Code::resource_exhausted;
    case 502:
    case 503: return Code::unavailable;
    default: break;
  }
  if (status >= 400) return status >= 500 ? Code::internal : Code::invalid_argument;
  return status < 300 ? Code::ok : Code::unknown;
}

/// The two fields that end a call.
class Verdict : Pinned {
 public:
  Verdict(Code code, std::string_view text) : number_{std::to_underlying(code)} {
    for (const char letter : trimmed(text.substr(0, longest_explanation))) {
      if (letter >= ' ' && letter <= '~' && letter != '%') {
        encoded_.push_back(letter);
      } else {
        fmt::format_to(fmt::appender{encoded_}, "%{:02X}", static_cast<unsigned char>(letter));
      }
    }
  }

  void add_to(FieldList& fields) const {
    fields.push_back({.name = status_field, .value = {number_.data(), number_.size()}});
    if (encoded_.size() > 0 && !value_in({fields.data(), fields.size()}, message_field))
      fields.push_back({.name = message_field, .value = {encoded_.data(), encoded_.size()}});
  }

 private:
  fmt::format_int number_;
  fmt::memory_buffer encoded_;
};

void write_message(http::ServerStream& caller, std::string_view message) {
  std::array<char, prefix_size> prefix{};
  for (std::size_t i = 1; i < prefix_size; ++i)
    prefix.at(i) = static_cast<char>(message.size() >> (8 * (prefix_size - 1 - i)));
  caller.write({prefix.data(), prefix.size()});
  caller.write(message);
}

}  // namespace

bool is_own_type(std::string_view type) {
  const std::string_view rest = type.substr(std::min(type.size(), own_type.size()));
  return http::same_token(type.substr(0, own_type.size()), own_type) &&
         (rest.empty() || rest.starts_with('+') || rest.starts_with(';'));
}

std::optional<unsigned> status_in(http::Fields fields) {
  const std::optional<Code> code = code_in(fields);
  return code ? std::optional{context::status_for_grpc(std::to_underlying(*code))} : std::nullopt;
}

std::optional<std::string_view> pushback_in(const http::Head& reply) {
  return value_in(reply.fields, context::pushback_field);
}

std::optional<Duration> read_timeout(std::string_view value) {
  if (value.empty() || value.size() > most_digits + 1) return std::nullopt;
  const auto* const unit = std::ranges::find(units, value.back(), &std::pair<char, Duration>::first);
  const std::optional<std::uint64_t> count = whole_number(value.substr(0, value.size() - 1));
  if (unit == units.end() || !count) return std::nullopt;
  return scaled(unit->second, static_cast<double>(*count));
}

std::string timeout_text(Duration left) {
  // Finer units would make each value a new one, which header compression cannot shorten.
  const auto* const unit = std::ranges::find_if(
      units, [left](const auto& one) { return one.second >= 1ms && left / one.second < largest_count; });
  return std::to_string(((left - 1ns) / unit->second) + 1) + unit->first;
}

void answer(http::ServerStream& caller, unsigned status, http::Fields fields, std::string_view text,
            Duration pushback) {
  const Code code = code_in(fields).value_or(code_for(status, fields));
  FieldList own{{.name = "Content-Type", .value = own_type}};
  std::ranges::copy_if(fields, std::back_inserter(own), [](const http::Field& field) {
    return !http::same_token(field.name, "Content-Type") && !http::same_token(field.name, status_field);
  });
  const fmt::format_int milliseconds{std::chrono::ceil<std::chrono::milliseconds>(pushback).count()};
  if (pushback > Duration::zero())
    own.push_back({.name = context::pushback_field, .value = {milliseconds.data(), milliseconds.size()}});

  http::Head head;
  head.status = 200;
  head.phrase = "OK";
  head.has_body = code == Code::ok;
  if (head.has_body) {
    caller.respond(head, {own.data(), own.size()});
    write_message(caller, text);
    return caller.finish(std::array{http::Field{.name = status_field, .value = "0"}});
  }
  head.length = 0;
  const Verdict verdict{code, text};
  verdict.add_to(own);
  caller.respond(head, {own.data(), own.size()});
  caller.finish({});
}

void break_off(http::ServerStream& caller, unsigned status, http::Fields fields, std::string_view text) {
  FieldList trailers{fields.begin(), fields.end()};
  const Verdict verdict{code_for(status, fields), text};
  verdict.add_to(trailers);
  caller.finish({trailers.data(), trailers.size()});
}

}  // namespace ballast::sidecar::grpc
