#include "ballast/sidecar/once/errand.hpp"

#include "ballast/sidecar/proxy/grpc.hpp"

namespace ballast::sidecar {
namespace {

void copy_fields(http::Fields fields, durable::Message::Fields& stored) {
  stored.reserve(stored.size() + fields.size());
  for (const http::Field& field : fields) stored.emplace_back(field.name, field.value);
}

}  // namespace

durable::Message message_of_request(const http::Head& request) {
  durable::Message message{.line = std::string{request.method}.append(" ").append(request.target)};
  copy_fields(request.fields, message.fields);
  return message;
}

std::vector<http::Field> fields_of(const durable::Message::Fields& stored) {
  std::vector<http::Field> fields;
  fields.reserve(stored.size());
  for (const auto& [name, value] : stored)
    fields.push_back({.name = name, .value = value, .known = http::recognise(name)});
  return fields;
}

Errand::Errand(net::Watcher& owner, const durable::Message& request, const net::Ip& peer,
               std::size_t reply_limit)
    : owner_{owner},
      peer_{peer},
      reply_limit_{reply_limit},
      unread_{request.body},
      trailers_{fields_of(request.trailers)} {
  head_.target = request.line;
  head_.method = pop_member(head_.target, ' ');
  head_.fields = fields_of(request.fields);
  head_.remove(http::Known::expect);
  head_.accepts_trailers = grpc::is_own_type(head_.value_of(http::Known::content_type));
  head_.has_body = !unread_.empty() || !trailers_.empty();
  if (trailers_.empty()) head_.length = unread_.size();
}

http::Piece Errand::read() {
  if (unread_.empty()) return {.kind = http::Piece::Kind::end, .trailers = trailers_};
  const std::string_view piece = unread_.substr(0, std::size_t{256} * 1024);
  unread_.remove_prefix(piece.size());
  return {.kind = http::Piece::Kind::data, .data = piece};
}

void Errand::respond(const http::Head& reply, http::Fields extra) {
  reply_.status = reply.status;
  reply_.line = reply.phrase;
  declared_length_ = reply.length;
  copy_fields(reply.fields, reply_.fields);
  copy_fields(extra, reply_.fields);
}

void Errand::finish(http::Fields trailers) {
  copy_fields(trailers, reply_.trailers);
  whole_ = true;
}

}  // namespace ballast::sidecar
