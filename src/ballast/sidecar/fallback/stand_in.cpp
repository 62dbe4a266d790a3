#include "ballast/sidecar/fallback/stand_in.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "ballast/http/status.hpp"
#include "ballast/sidecar/fields.hpp"
#include "ballast/sidecar/proxy/grpc.hpp"

namespace ballast::sidecar {

void mark_degraded(http::Head& reply, std::string_view kind, const Ending& failure) {
  const auto marks = std::to_array<http::Field>({
      {.name = degraded_field, .value = kind},
      {.name = reason_field, .value = name_of(failure.reason)},
      {.name = executed_field, .value = name_of(failure.executed)},
  });
  for (const http::Field& mark : marks) {
    std::erase_if(reply.fields, [&](const auto& field) { return http::same_token(field.name, mark.name); });
    reply.fields.push_back(mark);
  }
}

bool suits(const config::StaticReply& reply, const Request& request) {
  return !request.is_grpc || reply.status >= 300 ||
         std::ranges::none_of(reply.headers, [](const auto& field) {
           return http::same_token(field.first, "Content-Type") && !grpc::is_own_type(field.second);
         });
}

StandIn::StandIn(Request& request, const config::StaticReply& reply, const Ending& failure)
    : caller_{request.caller} {
  http::Head head;
  head.status = reply.status;
  head.phrase = http::phrase_of(reply.status);
  if (http::status_allows_body(reply.status)) head.length = reply.body.size();
  head.has_body = head.length && request.head().method != "HEAD";
  for (const auto& [name, value] : reply.headers) head.fields.push_back({.name = name, .value = value});
  // A cache would go on serving it after the dependency is back.
  if (head.value_of("Cache-Control").empty())
    head.fields.push_back({.name = "Cache-Control", .value = "no-store"});
  if (!request.is_grpc) {
    respond(head, reply.body, failure);
    return;
  }
  status_ = grpc::status_in(head.fields).value_or(head.status);
  mark_degraded(head, kind(), failure);
  grpc::answer(caller_, head.status, head.fields, reply.body);
  is_finished_ = true;
}

StandIn::StandIn(Request& request, std::shared_ptr<const Copy> copy, Duration held, const Ending& failure)
    : caller_{request.caller}, copy_{std::move(copy)} {
  http::Head head;
  head.status = copy_->status;
  head.phrase = copy_->phrase;
  head.length = copy_->length;
  head.has_body = copy_->has_body;
  for (const auto& [name, value] : copy_->fields) head.fields.push_back({.name = name, .value = value});
  const std::string age = std::to_string((copy_->first_age + held) / std::chrono::seconds{1});
  head.fields.push_back({.name = "Age", .value = age});
  respond(head, copy_->body, failure);
}

void StandIn::respond(http::Head& head, std::string_view body, const Ending& failure) {
  status_ = head.status;
  if (head.has_body) body_ = body;
  mark_degraded(head, kind(), failure);
  caller_.respond(head, {});
}

std::optional<Instant> StandIn::advance(Duration idle_timeout, Instant now) {
  constexpr std::size_t largest_piece = std::size_t{64} * 1024;
  if (is_finished_) return std::nullopt;
  last_progress_ = std::min(last_progress_, now);
  while (!is_whole() && !caller_.congested()) {
    const std::string_view piece = body_.substr(sent_, largest_piece);
    caller_.write(piece);
    sent_ += piece.size();
    last_progress_ = now;
  }
  if (is_whole()) {
    std::vector<http::Field> trailers;
    if (copy_) {
      for (const auto& [name, value] : copy_->trailers) trailers.push_back({.name = name, .value = value});
    }
    caller_.finish(trailers);
    return std::nullopt;
  }
  const Instant limit = after(last_progress_, idle_timeout);
  return now < limit && !caller_.caller_left() ? std::optional{limit} : std::nullopt;
}

}  // namespace ballast::sidecar
