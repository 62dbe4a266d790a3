#include "ballast/sidecar/once/respondent.hpp"

#include <array>

#include "ballast/sidecar/fields.hpp"
#include "ballast/sidecar/once/errand.hpp"

namespace ballast::sidecar {
namespace {

bool carries_body(http::ServerStream& caller, const durable::Message& reply) {
  return http::status_allows_body(reply.status) && caller.request().method != "HEAD";
}

}  // namespace

void respond_with(http::ServerStream& caller, const durable::Message& reply,
                  std::optional<std::uint64_t> length, http::Fields extra) {
  http::Head head;
  head.status = reply.status;
  head.phrase = reply.line;
  head.fields = fields_of(reply.fields);
  head.has_body = carries_body(caller, reply);
  if (head.has_body) head.length = length;
  if (length == 0) head.has_body = false;  // so that a trailers-only reply stays one
  caller.respond(head, extra);
}

void answer_with(http::ServerStream& caller, const durable::Message& reply, http::Fields extra) {
  respond_with(caller, reply, reply.trailers.empty() ? std::optional{reply.body.size()} : std::nullopt,
               extra);
  if (carries_body(caller, reply)) caller.write(reply.body);
  caller.finish(fields_of(reply.trailers));
}

Respondent::Respondent(Proxy& proxy, const Route& route, http::ServerStream& caller)
    : proxy_{proxy}, route_{route}, caller_{caller}, arrived_{proxy.loop().now()} {}

void Respondent::refuse(const Refusal& refusal, http::Fields extra) {
  entry_.reply_bytes = report(caller_, refusal.problem, refusal.executed, refusal.retry_after, extra);
  entry_.status = refusal.problem.status;
  entry_.reason = refusal.problem.reason;
  entry_.executed = refusal.executed;
  entry_.degraded = {};
  proxy_.dependency().writes().count(entry_.reason);
  note();
}

void Respondent::replay(durable::Message reply) {
  const http::Field mark{.name = replayed_field, .value = "true"};
  if (reply.body_lost) {
    const std::string status = std::to_string(reply.status);
    return refuse(
        refusal(410, "reply-not-kept",
                "The request with this key has run, but its reply was too large to keep, or is damaged. "
                "Ballast-Status has its status.",
                Executed::maybe),
        std::array{mark, http::Field{.name = "Ballast-Status", .value = status}});
  }
  std::erase_if(reply.fields,
                [](const auto& field) { return http::same_token(field.first, replayed_field); });
  answer_with(caller_, reply, {&mark, 1});
  entry_ = {.status = reply.status,
            .reason = "replayed",
            .executed = Executed::maybe,
            .reply_bytes = reply.body.size()};
  proxy_.dependency().writes().count(entry_.reason);
  note();
}

void Respondent::passed_on() { note(); }

void Respondent::caller_left(Executed executed) {
  entry_.status = 0;
  entry_.reason = name_of(Reason::cancelled);
  entry_.executed = executed;
  note();
}

void Respondent::note() {
  if (proxy_.journal() == nullptr) return;
  entry_.dependency = proxy_.dependency().config().name;
  entry_.route = route_.config.match;
  entry_.request = &caller_.request();
  entry_.took = between(arrived_, proxy_.loop().now());
  proxy_.journal()->note(entry_);
}

}  // namespace ballast::sidecar
