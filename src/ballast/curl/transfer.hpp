#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string_view>

#include <curl/curl.h>

#include "ballast/curl/message.hpp"
#include "ballast/curl/options.hpp"
#include "ballast/curl/origin.hpp"
#include "ballast/library/attempt.hpp"

namespace ballast::detail {

/// One request on one connection, which leaves at most once. Destroying it abandons it.
class Transfer : Pinned {
 public:
  enum class Reuse : std::uint8_t { any, recent, none };

  struct Order {
    const Attempt& attempt;
    const Origin& origin;
    /// It must outlive the transfer, and `headers` stand for its own.
    const HttpRequest& request;
    const HeaderList& headers;
    Reuse reuse;
  };

  /// Throws what `options.configure` does, or `std::runtime_error` if libcurl refuses.
  Transfer(CURLM* multi, const Order& order, const CurlOptions& options);
  ~Transfer() { curl_multi_remove_handle(multi_, easy_.get()); }

  [[nodiscard]] bool is(const CURL* handle) const { return handle == easy_.get(); }
  [[nodiscard]] bool has_sent() const { return has_sent_; }
  [[nodiscard]] HttpResponse& response() { return response_; }

  /// How it really ended, if libcurl says `code`.
  [[nodiscard]] CURLcode checked(CURLcode code) const;
  /// Of a transfer that has ended with this error.
  [[nodiscard]] Outcome outcome_of(CURLcode code) const;
  [[nodiscard]] CurlError error_of(CURLcode code) const;

 private:
  void set(CURLoption option, auto value);
  void set_connection(const Order& order);
  void set_request(const Order& order);
  void set_callbacks();
  void add_line(const std::string& line);

  bool stops_resend();
  curl_socket_t open_socket(const curl_sockaddr& address);
  bool may_send();
  bool take_line(std::string_view line);
  bool take_body(std::string_view piece);

  CURLM* const multi_;
  const Attempt& attempt_;
  const std::size_t max_body_;
  HttpResponse response_{.status = 0};
  std::size_t head_bytes_ = 0;
  bool in_head_ = false;
  bool has_sent_ = false;
  bool reuses_connection_ = false;
  bool stopped_resend_ = false;
  bool too_large_ = false;
  bool lacks_socket_ = false;
  std::array<char, CURL_ERROR_SIZE> words_{};
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> lines_{nullptr, curl_slist_free_all};
  // Last, because it points to the rest.
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace ballast::detail
