#include "ballast/sidecar/queue/receipt.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "ballast/durable/queue/records.hpp"
#include "ballast/http/status.hpp"
#include "ballast/sidecar/fields.hpp"
#include "ballast/sidecar/once/awaited.hpp"
#include "ballast/sidecar/once/durables.hpp"
#include "ballast/sidecar/once/respondent.hpp"

namespace ballast::sidecar {
namespace {

using durable::EntryState;

constexpr std::string_view entries_path = "/.ballast/queue/";
constexpr std::string_view entry_state_field = "Ballast-Queue";

/// Begins the ids that an inbound listener gives out, so that the caller's own sidecar passes their Locations
/// on. The other 112 bits are random.
constexpr std::string_view inbound_mark = "\xba\x11";

constexpr Problem not_queued =
    refusal(404, "not-queued", "No such request is queued. It has been dropped, or its reply has expired.")
        .problem;

std::optional<durable::Digest> entry_id_in(const http::Head& request) {
  return durable::Digest::from_hex(request.path().substr(entries_path.size()));
}

std::string location_of(const durable::Entry& entry) { return std::string{entries_path} + entry.id.hex(); }

/// Anything else would let a cache keep an answer that changes, or show it to others.
durable::Message with_state(durable::Message reply, std::string_view state) {
  std::erase_if(reply.fields, [](const auto& field) {
    return http::same_token(field.first, "Cache-Control") || http::same_token(field.first, entry_state_field);
  });
  reply.fields.emplace_back("Cache-Control", "no-store");
  reply.fields.emplace_back(entry_state_field, state);
  return reply;
}

/// An entry's reason is a plain word, and needs no escaping.
durable::Message waiting_reply(const durable::Entry& entry) {
  const std::string_view state =
      name_of(entry.state == EntryState::delivered ? entry.state : EntryState::waiting);
  return with_state({.line = std::string{http::phrase_of(202)},
                     .status = 202,
                     .fields = {{"Content-Type", "application/json"},
                                {"Location", location_of(entry)},
                                {"Retry-After", "1"}},
                     .body = fmt::format(R"({{"state":"{}","location":"{}","attempts":{},"cause":"{}"}})"
                                         "\n",
                                         state, location_of(entry), entry.attempts, entry.reason)},
                    state);
}

durable::Message problem_reply(const durable::Entry& entry, unsigned status, std::string_view reason,
                               std::string_view detail) {
  durable::Message reply{
      .line = std::string{http::phrase_of(status)},
      .status = status,
      .fields = {{"Content-Type", "application/problem+json"}, {"Location", location_of(entry)}},
      .body = fmt::format(
          R"({{"title":"{}","status":{},"detail":"{}","reason":"{}","executed":"{}","state":"{}","attempts":{},"cause":"{}"}})"
          "\n",
          http::phrase_of(status), status, detail, reason, name_of(entry.executed), name_of(entry.state),
          entry.attempts, entry.reason)};
  reply.fields.emplace_back(reason_field, reason);
  reply.fields.emplace_back(executed_field, name_of(entry.executed));
  reply.fields.emplace_back("Proxy-Status", "ballast; error=http_request_error");
  if (entry.status != 0) reply.fields.emplace_back("Ballast-Status", std::to_string(entry.status));
  return with_state(std::move(reply), name_of(entry.state));
}

durable::Message undeliverable_reply(const durable::Entry& entry) {
  return problem_reply(entry, 409, name_of(entry.state),
                       entry.executed == Executed::no
                           ? "The request has not run. It is kept until an operator retries or drops it."
                           : "The request may have run. It is kept until an operator retries or drops it.");
}

durable::Message news_of(durable::WholeEntry found) {
  const durable::Entry& entry = found.entry;
  if (entry.state == EntryState::undeliverable) return undeliverable_reply(entry);
  if (entry.state != EntryState::delivered) return waiting_reply(entry);
  if (!found.message.body_lost) return with_state(std::move(found.message), name_of(entry.state));
  return problem_reply(entry, 410, "reply-not-kept",
                       "The request was delivered, but its reply was cut off or too large to keep. "
                       "Ballast-Status has its status.");
}

class Inquiry final : public http::Handler {
 public:
  Inquiry(Proxy& proxy, http::ServerStream& caller, const durable::Digest& id)
      : proxy_{proxy}, caller_{caller}, finding_{proxy.loop(), caller} {
    proxy.dependency().durables()->store().submit(durable::FindEntry{.id = id}, finding_.expect());
  }

  std::optional<Instant> advance(Instant /*now*/) override {
    auto found = finding_.take();
    if (!found) return never;
    if (!*found) {
      proxy_.refuse(caller_, store_unreachable);
    } else if (!**found) {
      proxy_.refuse(caller_, not_queued);
    } else {
      answer_with(caller_, news_of(std::move(***found)), {});
    }
    return std::nullopt;
  }

 private:
  Proxy& proxy_;
  http::ServerStream& caller_;
  Awaited<std::optional<durable::WholeEntry>> finding_;
};

}  // namespace

durable::Digest new_entry_id(const Dependency& listener) {
  durable::Digest id = durable::Digest::random();
  if (listener.is_inbound()) {
    std::ranges::copy(inbound_mark, id.bytes.begin());
  } else if (id.view().starts_with(inbound_mark)) {
    id.bytes.front() = 0;
  }
  return id;
}

durable::Message receipt_for(const durable::Entry& entry) {
  if (entry.state == EntryState::undeliverable) return undeliverable_reply(entry);
  durable::Message reply = waiting_reply(entry);
  reply.fields.emplace_back(degraded_field, queued_kind);
  reply.fields.emplace_back(reason_field, entry.reason.empty() ? name_of(entry.state) : entry.reason);
  // It will run, so nobody may take it for a request that is safe to send elsewhere.
  reply.fields.emplace_back(executed_field, name_of(Executed::maybe));
  return reply;
}

bool asks_for_entry(const http::Head& request, Proxy& proxy) {
  if (!request.path().starts_with(entries_path) || !config::has_queue(proxy.file())) return false;
  const auto id = entry_id_in(request);
  return !id || proxy.dependency().is_inbound() || !id->view().starts_with(inbound_mark);
}

std::unique_ptr<http::Handler> serve_entry(Proxy& proxy, http::ServerStream& caller) {
  const http::Head& request = caller.request();
  if (request.method != "GET" && request.method != "HEAD") {
    http::answer(caller, 405, std::array{http::Field{.name = "Allow", .value = "GET, HEAD"}}, {});
  } else if (const auto id = entry_id_in(request)) {
    return std::make_unique<Inquiry>(proxy, caller, *id);
  } else {
    proxy.refuse(caller, not_queued);
  }
  return nullptr;
}

}  // namespace ballast::sidecar
