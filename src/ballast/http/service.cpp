#include "ballast/http/service.hpp"

#include <array>

#include "ballast/http/status.hpp"

namespace ballast::http {

void Service::reject(ServerStream& stream, const Rejection& rejection) {
  answer(stream, rejection.status, std::array{Field{.name = "Content-Type", .value = "text/plain"}},
         rejection.why);
}

void answer(ServerStream& stream, unsigned status, Fields fields, std::string_view body) {
  Head reply;
  reply.status = status;
  reply.phrase = phrase_of(status);
  if (status_allows_body(status)) reply.length = body.size();
  reply.has_body = status_allows_body(status) && stream.request().method != "HEAD";
  stream.respond(reply, fields);
  if (reply.has_body) stream.write(body);
  stream.finish({});
}

}  // namespace ballast::http
