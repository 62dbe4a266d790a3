#include "ballast/curl/origin.hpp"

#include <memory>

#include <curl/curl.h>

namespace ballast::detail {

std::optional<Origin> Origin::read(std::string_view address) {
  if (constexpr std::string_view scheme = "unix:"; address.starts_with(scheme)) {
    if (address == scheme) return std::nullopt;
    return Origin{.url = "http://localhost", .unix_socket = std::string{address.substr(scheme.size())}};
  }
  std::string url = (address.contains("://") ? "" : "http://") + std::string{address};
  if (url.ends_with('/')) url.pop_back();
  const bool is_secure = url.starts_with("https://");
  if ((!is_secure && !url.starts_with("http://")) || url.find_first_of("?#") != std::string::npos)
    return std::nullopt;

  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed{curl_url(), curl_url_cleanup};
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) return std::nullopt;
  return Origin{.url = std::move(url), .is_secure = is_secure};
}

}  // namespace ballast::detail
