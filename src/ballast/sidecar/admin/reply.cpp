#include "ballast/sidecar/admin/reply.hpp"

#include <vector>

#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>

#include "ballast/web/files.hpp"

namespace ballast::sidecar::admin {

Reply error_reply(const http::Rejection& rejection) {
  const boost::json::object error{{"error", rejection.why}};
  return {.status = rejection.status, .type = json_type, .body = boost::json::serialize(error) + '\n'};
}

Reply no_such_page() { return {.status = 404, .body = "There is no such page.\n"}; }

Reply wrong_method(std::string_view allow) {
  return {.status = 405, .body = "This page does not take that method.\n", .allow = allow};
}

Reply file_reply(std::string_view path) {
  const std::optional<web::File> file = web::find_file(path);
  return file ? Reply{.type = file->type, .body = std::string{file->content}} : no_such_page();
}

void send_reply(http::ServerStream& stream, const Reply& reply) {
  std::vector<http::Field> fields{{.name = "Content-Type", .value = reply.type},
                                  {.name = "Cache-Control", .value = "no-store"},
                                  {.name = "Content-Security-Policy", .value = web::content_security_policy},
                                  {.name = "X-Content-Type-Options", .value = "nosniff"},
                                  {.name = "X-Frame-Options", .value = "DENY"}};
  if (!reply.allow.empty()) fields.push_back({.name = "Allow", .value = reply.allow});
  if (reply.status == 401) fields.push_back({.name = "WWW-Authenticate", .value = "Bearer"});
  http::answer(stream, reply.status, fields, reply.body);
}

}  // namespace ballast::sidecar::admin
