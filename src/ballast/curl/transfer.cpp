#include "ballast/curl/transfer.hpp"

#include <cerrno>
#include <stdexcept>

#include <sys/socket.h>

#include "ballast/core/text.hpp"

namespace ballast::detail {
namespace {

constexpr std::size_t largest_head = std::size_t{256} * 1024;

/// To libcurl, "Name;" is an empty header, and "Name:" removes one that it would make up.
std::string line_for(const Header& header) {
  return trimmed(header.value).empty() ? header.name + ';' : header.name + ": " + header.value;
}

template <bool (Transfer::*take)(std::string_view)>
std::size_t on_bytes(char* data, std::size_t /*size*/, std::size_t count, void* transfer) noexcept {
  return (static_cast<Transfer*>(transfer)->*take)({data, count}) ? count : CURL_WRITEFUNC_ERROR;
}

template <bool (Transfer::*may_send)()>
int on_connected(void* transfer, char* /*peer*/, char* /*local*/, int /*peer_port*/, int /*port*/) noexcept {
  return (static_cast<Transfer*>(transfer)->*may_send)() ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
}

template <curl_socket_t (Transfer::*open)(const curl_sockaddr&)>
curl_socket_t on_dialling(void* transfer, curlsocktype /*purpose*/, curl_sockaddr* address) noexcept {
  return (static_cast<Transfer*>(transfer)->*open)(*address);
}

}  // namespace

void Transfer::set(CURLoption option, auto value) {
  if (const CURLcode code = curl_easy_setopt(easy_.get(), option, value); code != CURLE_OK)
    throw std::runtime_error{curl_easy_strerror(code)};
}

Transfer::Transfer(CURLM* multi, const Order& order, const CurlOptions& options)
    : multi_{multi}, attempt_{order.attempt}, max_body_{options.max_body} {
  // Or a variable of the environment would divert the calls, to a proxy or past the one that is configured.
  set(CURLOPT_PROXY, "");
  set(CURLOPT_NOPROXY, "");
  if (options.configure) options.configure(easy_.get());
  set_connection(order);
  set_request(order);
  set_callbacks();
  if (const CURLMcode code = curl_multi_add_handle(multi_, easy_.get()); code != CURLM_OK)
    throw std::runtime_error{curl_multi_strerror(code)};
}

void Transfer::set_connection(const Order& order) {
  if (!order.origin.unix_socket.empty()) set(CURLOPT_UNIX_SOCKET_PATH, order.origin.unix_socket.c_str());
  if (order.reuse == Reuse::none) set(CURLOPT_FRESH_CONNECT, 1L);
  if (order.reuse == Reuse::recent) set(CURLOPT_MAXAGE_CONN, 1L);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_QUICK_EXIT, 1L);  // or abandoning a transfer would wait for the resolver
}

void Transfer::set_request(const Order& order) {
  const auto& [method, path, own_headers, body] = order.request;
  set(CURLOPT_URL, (order.origin.url + path).c_str());
  set(CURLOPT_PATH_AS_IS, 1L);
  set(CURLOPT_FOLLOWLOCATION, 0L);
  set(CURLOPT_FAILONERROR, 0L);
  set(CURLOPT_CUSTOMREQUEST, method.c_str());
  if (method == "HEAD") set(CURLOPT_NOBODY, 1L);
  if (!body.empty() || method == "POST" || method == "PUT" || method == "PATCH") {
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
    set(CURLOPT_POSTFIELDS, body.data());
  }
  for (const Header& header : order.headers) add_line(line_for(header));
  for (const std::string name : {"Content-Type", "Expect"}) {
    if (!value_of(order.headers, name)) add_line(name + ':');
  }
  set(CURLOPT_HTTPHEADER, lines_.get());
}

void Transfer::set_callbacks() {
  set(CURLOPT_ERRORBUFFER, words_.data());
  set(CURLOPT_OPENSOCKETFUNCTION, on_dialling<&Transfer::open_socket>);
  set(CURLOPT_OPENSOCKETDATA, this);
  set(CURLOPT_PREREQFUNCTION, on_connected<&Transfer::may_send>);
  set(CURLOPT_PREREQDATA, this);
  set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  set(CURLOPT_HEADERFUNCTION, on_bytes<&Transfer::take_line>);
  set(CURLOPT_HEADERDATA, this);
  set(CURLOPT_WRITEFUNCTION, on_bytes<&Transfer::take_body>);
  set(CURLOPT_WRITEDATA, this);
}

void Transfer::add_line(const std::string& line) {
  curl_slist* const first = curl_slist_append(lines_.get(), line.c_str());
  if (first == nullptr) throw std::bad_alloc{};
  if (!lines_) lines_.reset(first);
}

/// When a reused connection closes before any reply, libcurl sends the request again, whatever its method,
/// and has no option against that. It does ask before it opens a socket, and before each sending.
bool Transfer::stops_resend() {
  const bool was_challenged = response_.status == 401 || response_.status == 407;
  return stopped_resend_ = has_sent_ && !was_challenged;
}

curl_socket_t Transfer::open_socket(const curl_sockaddr& address) {
  if (stops_resend()) return CURL_SOCKET_BAD;
  const int socket = ::socket(address.family, address.socktype | SOCK_CLOEXEC, address.protocol);
  // libcurl reports this as a failure to connect, which would count against the endpoint.
  lacks_socket_ = socket < 0 && (errno == EMFILE || errno == ENFILE);
  return socket;
}

bool Transfer::may_send() {
  if (stops_resend() || attempt_.time_left() == Duration::zero()) return false;

  long connections_made = 0;
  curl_easy_getinfo(easy_.get(), CURLINFO_NUM_CONNECTS, &connections_made);
  reuses_connection_ = connections_made == 0;
  response_ = {.status = 0};
  return has_sent_ = true;
}

bool Transfer::take_line(std::string_view line) {
  head_bytes_ += line.size();
  too_large_ = head_bytes_ > largest_head;
  line = line.substr(0, line.find_first_of("\r\n"));
  HeaderList& headers = response_.headers;
  if (!in_head_) {
    // Anything but the start of a head is a trailer, which must not pass for a header.
    in_head_ = line.starts_with("HTTP/") && response_.status < 200;
    if (in_head_) {
      pop_member(line, ' ');
      response_ = {.status = static_cast<unsigned>(whole_number(trimmed(line).substr(0, 3)).value_or(0))};
    }
  } else if (line.empty()) {
    in_head_ = false;
  } else if (line.starts_with(' ') || line.starts_with('\t')) {
    if (!headers.empty()) headers.back().value.append(" ").append(trimmed(line));
  } else {
    const std::string_view name = pop_member(line, ':');
    headers.emplace_back(std::string{name}, std::string{trimmed(line)});
  }
  return !too_large_;
}

bool Transfer::take_body(std::string_view piece) {
  too_large_ = piece.size() > max_body_ - response_.body.size();
  if (!too_large_) response_.body.append(piece);
  return !too_large_;
}

// libcurl is content with a head that breaks off, and takes a status line that it cannot read for a 200.
CURLcode Transfer::checked(CURLcode code) const {
  return code == CURLE_OK && (in_head_ || response_.status < 200) ? CURLE_WEIRD_SERVER_REPLY : code;
}

// The code alone would mislead: after a request was lost, it is that of the attempt to connect again.
Outcome Transfer::outcome_of(CURLcode code) const {
  if (!has_sent_) {
    const bool is_ours = lacks_socket_ || code == CURLE_OUT_OF_MEMORY;
    return is_ours ? Outcome::refused(Reason::out_of_resources) : Outcome::never_sent();
  }
  if (too_large_) return Outcome::failure();
  if (code == CURLE_OPERATION_TIMEDOUT) return Outcome::timed_out();
  Outcome outcome = Outcome::connection_lost();
  outcome.stale_connection = reuses_connection_ && head_bytes_ == 0;
  return outcome;
}

CurlError Transfer::error_of(CURLcode code) const {
  if (too_large_) {
    return {.code = CURLE_FILESIZE_EXCEEDED,
            .text = head_bytes_ > largest_head ? "the reply's head is too large"
                                               : "the reply's body is larger than `max_body`"};
  }
  if (stopped_resend_) return {.code = CURLE_GOT_NOTHING, .text = "the connection closed before a reply"};
  if (code == CURLE_ABORTED_BY_CALLBACK && attempt_.time_left() == Duration::zero())
    return {.code = CURLE_OPERATION_TIMEDOUT, .text = "the time ran out while connecting"};
  return {.code = code, .text = words_.front() != '\0' ? words_.data() : curl_easy_strerror(code)};
}

}  // namespace ballast::detail
