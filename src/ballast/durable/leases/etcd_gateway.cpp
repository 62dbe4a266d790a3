#include "ballast/durable/leases/etcd_gateway.hpp"

#include <optional>
#include <utility>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <curl/curl.h>
#include <openssl/evp.h>

#include "ballast/sql/on_demand.hpp"

namespace ballast::durable {
namespace {

namespace json = boost::json;

constexpr const char* libcurl = "libcurl.so.4";
BALLAST_ON_DEMAND(libcurl, curl_easy_cleanup);
BALLAST_ON_DEMAND(libcurl, curl_easy_getinfo);
BALLAST_ON_DEMAND(libcurl, curl_easy_init);
BALLAST_ON_DEMAND(libcurl, curl_easy_perform);
BALLAST_ON_DEMAND(libcurl, curl_easy_setopt);
BALLAST_ON_DEMAND(libcurl, curl_easy_strerror);
BALLAST_ON_DEMAND(libcurl, curl_global_init);
BALLAST_ON_DEMAND(libcurl, curl_slist_append);
BALLAST_ON_DEMAND(libcurl, curl_slist_free_all);

constexpr std::size_t longest_reply = std::size_t{64} << 20U;

CURL* new_curl() {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  CURL* const curl = started == CURLE_OK ? curl_easy_init() : nullptr;
  if (!curl) throw std::runtime_error{"libcurl cannot start"};
  return curl;
}

std::size_t append_to_reply(const char* bytes, std::size_t /*one*/, std::size_t size, void* target) {
  auto& reply = *static_cast<std::string*>(target);
  if (reply.size() + size > longest_reply) return 0;
  reply.append(bytes, size);
  return size;
}

EtcdError::Kind kind_of_transfer(CURLcode code) {
  switch (code) {
    case CURLE_URL_MALFORMAT:
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_SSL_CERTPROBLEM: return EtcdError::Kind::refused;
    default: return EtcdError::Kind::unavailable;
  }
}

EtcdError::Kind kind_of_status(long status, bool from_etcd) {
  if (status == 404 && from_etcd) return EtcdError::Kind::not_found;
  const bool may_pass = status >= 500 || status == 408 || status == 429;
  return may_pass ? EtcdError::Kind::unavailable : EtcdError::Kind::refused;
}

const json::value* field_of(const json::value& message, std::string_view field) {
  return message.is_object() ? message.get_object().if_contains(field) : nullptr;
}

json::value read_reply(const std::string& member, long status, std::string_view body) {
  json::error_code ignored;
  json::value reply = json::parse(body, ignored);
  // A method that streams wraps its reply, and may give its error with status 200.
  const json::value* const result = field_of(reply, "result");
  if (status == 200 && field_of(result ? *result : reply, "header")) return result ? *result : reply;
  const json::value* const error = field_of(reply, "error");
  if (const json::value* const message = field_of(error && error->is_object() ? *error : reply, "message")) {
    throw EtcdError{status == 200 ? EtcdError::Kind::unavailable : kind_of_status(status, true),
                    member + " said " + json::serialize(*message)};
  }
  throw EtcdError{
      kind_of_status(status, false),
      member + " answered " + std::to_string(status) +
          ", not as etcd's JSON gateway does. Does it need etcds://, or `enable-grpc-gateway: true`?"};
}

}  // namespace

EtcdGateway::EtcdGateway(EtcdCluster cluster, Duration patience)
    : cluster_{std::move(cluster)}, curl_{new_curl(), curl_easy_cleanup.address()} {
  CURL* const curl = curl_.get();
  curl_easy_setopt(curl, CURLOPT_PROXY, "");  // whatever http_proxy and the like say
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(sql::in_milliseconds(patience)));
  // A new try after a timeout must not share the connection that hung, as it would with HTTP/2.
  curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, append_to_reply);
  if (!cluster_.authority.empty()) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, cluster_.authority.c_str());
    curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);  // or the system's authorities would count too
  }
  if (!cluster_.certificate.empty()) curl_easy_setopt(curl, CURLOPT_SSLCERT, cluster_.certificate.c_str());
  if (!cluster_.key.empty()) curl_easy_setopt(curl, CURLOPT_SSLKEY, cluster_.key.c_str());
}

json::value EtcdGateway::call(std::string_view method, const json::value& request) {
  std::optional<EtcdError> worst;
  for (std::size_t tried = 0; tried < cluster_.members.size(); ++tried) {
    try {
      return call_member(method, request);
    } catch (const EtcdError& error) {
      if (error.kind() == EtcdError::Kind::not_found) throw;
      // One member's refusal is not the cluster's while another may come back.
      if (!worst || worst->kind() == EtcdError::Kind::refused) worst = error;
    }
    member_ = (member_ + 1) % cluster_.members.size();
  }
  throw EtcdError{*worst};
}

json::value EtcdGateway::call_on_lease(std::string_view method, std::int64_t lease) {
  return call(method, json::object{{"ID", std::to_string(lease)}});
}

std::int64_t EtcdGateway::grant(Duration ttl) {
  const auto seconds = std::chrono::ceil<std::chrono::seconds>(ttl).count();
  return integer_at(call("lease/grant", json::object{{"TTL", seconds}}), "ID");
}

/// For a lease that has ended, the call succeeds too, but without a TTL.
bool EtcdGateway::keep_alive(std::int64_t lease) {
  return integer_at(call_on_lease("lease/keepalive", lease), "TTL") > 0;
}

std::chrono::seconds EtcdGateway::time_left(std::int64_t lease) {
  return std::chrono::seconds{integer_at(call_on_lease("lease/timetolive", lease), "TTL")};
}

void EtcdGateway::revoke(std::int64_t lease) {
  try {
    call_on_lease("lease/revoke", lease);
  } catch (const EtcdError& error) {
    if (error.kind() != EtcdError::Kind::not_found) throw;
  }
}

json::value EtcdGateway::call_member(std::string_view method, const json::value& request) {
  if (!pass_.empty()) {
    try {
      return post(method, request);
    } catch (const EtcdError& error) {
      // A pass lapses with time, with a restart, and with any change to the users.
      if (error.kind() != EtcdError::Kind::refused) throw;
      pass_.clear();
    }
  }
  if (!cluster_.user.empty()) {
    const json::object login{{"name", cluster_.user}, {"password", cluster_.password}};
    pass_ = post("auth/authenticate", login).at("token").as_string();
  }
  return post(method, request);
}

json::value EtcdGateway::post(std::string_view method, const json::value& request) {
  const std::string& member = cluster_.members[member_];
  const std::string body = json::serialize(request);
  // libcurl sends no field whose value is empty.
  const std::unique_ptr<curl_slist, void (*)(curl_slist*)> fields{
      curl_slist_append(curl_slist_append(nullptr, "Content-Type: application/json"),
                        ("Authorization: " + pass_).c_str()),
      curl_slist_free_all.address()};
  std::string reply;
  CURL* const curl = curl_.get();
  curl_easy_setopt(curl, CURLOPT_URL, (member + "/v3/").append(method).c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, fields.get());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.c_str());
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply);
  if (const CURLcode code = curl_easy_perform(curl); code != CURLE_OK)
    throw EtcdError{kind_of_transfer(code), member + ": " + curl_easy_strerror(code)};
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  return read_reply(member, status, reply);
}

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size()));
  return text;
}

std::string bytes_at(const json::value& message, std::string_view field) {
  const json::value* const found = field_of(message, field);
  if (!found) return {};
  const std::string_view text = found->as_string();
  std::string bytes(text.size(), '\0');
  const int size =
      EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                      reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size()));
  if (size < 0) throw std::invalid_argument{"bad Base64"};
  const std::size_t padding = text.size() - (text.find_last_not_of('=') + 1);  // which it decodes as zeros
  bytes.resize(static_cast<std::size_t>(size) - padding);
  return bytes;
}

std::int64_t integer_at(const json::value& message, std::string_view field) {
  const json::value* const found = field_of(message, field);
  return found ? std::stoll(found->as_string().c_str()) : 0;
}

}  // namespace ballast::durable
