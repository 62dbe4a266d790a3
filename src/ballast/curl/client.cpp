#include "ballast/curl/client.hpp"

#include <stdexcept>

#include "ballast/context/methods.hpp"
#include "ballast/curl/driver.hpp"

namespace ballast {

CurlClient::CurlClient(Policy policy, CurlOptions options)
    : policy_{std::move(policy)}, options_{std::move(options)} {
  // Never undone, because calls may go on while the process exits.
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK) throw std::runtime_error{curl_easy_strerror(started)};

  for (const std::string& address : detail::addresses_of(policy_, options_.address)) {
    if (address.contains('@') && !address.starts_with("unix:"))
      detail::refuse_client(policy_, "an address cannot hold credentials; set them in `configure`");
    std::optional<detail::Origin> origin = detail::Origin::read(address);
    if (!origin) {
      detail::refuse_client(policy_,
                            "'" + address.substr(0, address.find('?')) +
                                "' is not host:port, unix:PATH, or an http or https URL with no query");
    }
    origins_.push_back(std::move(*origin));
  }
}

Safety CurlClient::safety_of(const HttpRequest& request) const {
  const bool trusts = options_.trust_methods && policy_.state()->cautions.trusts_methods;
  return trusts ? context::safety_of(request.method) : Safety::write;
}

Ending CurlClient::drive(const Terms& terms, const HttpRequest& request, bool can_fall_back,
                         detail::Reply<HttpResponse>& last) const {
  if (std::optional<std::string> flaw = request.flaw()) {
    last.cause = Cause::returned(std::move(*flaw));
    return detail::malformed_request;
  }
  std::unique_ptr<detail::CurlSession> session = sessions_.take(origins_.size());
  const detail::CurlDriver::Means means{.options = options_, .origins = origins_, .session = *session};
  const Ending ending = detail::CurlDriver{policy_, terms, can_fall_back, means, request, last}.run();
  sessions_.keep(std::move(session));
  return ending;
}

}  // namespace ballast
