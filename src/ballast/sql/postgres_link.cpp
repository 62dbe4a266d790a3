#include "ballast/sql/postgres_link.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <limits>
#include <vector>

#include <netdb.h>
#include <poll.h>

#include "ballast/core/text.hpp"

namespace ballast::sql::postgres {
namespace {

/// A handshake takes several round trips, and a new process on the server.
constexpr Duration least_to_connect = std::chrono::seconds{2};

std::string port_or_usual(std::string_view port) { return std::string{port.empty() ? "5432" : port}; }

/// One address of one host. A Unix socket has only its folder, as the host.
struct Place {
  std::string host;
  std::string address;
  std::string port;

  bool operator==(const Place&) const = default;
};

Place place_being_tried(PGconn* connection) {
  const char* const port = PQport(connection);
  return {.host = PQhost(connection),
          .address = PQhostaddr(connection),
          .port = port_or_usual(port != nullptr ? port : "")};
}

std::vector<std::string> addresses_of(const std::string& host) {
  if (host.starts_with('/') || host.starts_with('@')) return {""};
  addrinfo wanted{};
  wanted.ai_socktype = SOCK_STREAM;
  addrinfo* first = nullptr;
  if (::getaddrinfo(host.c_str(), nullptr, &wanted, &first) != 0) return {};
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> found{first, &::freeaddrinfo};
  std::vector<std::string> addresses;
  for (const addrinfo* one = first; one != nullptr; one = one->ai_next) {
    std::array<char, NI_MAXHOST> text{};
    if (::getnameinfo(one->ai_addr, one->ai_addrlen, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST) ==
        0)
      addresses.emplace_back(text.data());
  }
  return addresses;
}

/// All that libpq would try, whether the URL, the environment or a service file names them.
std::vector<Place> places_in(const Options& options) {
  const std::array lists{option_in(options, "host"), option_in(options, "hostaddr"),
                         option_in(options, "port")};
  std::string_view hosts = lists[0];
  std::string_view given_addresses = lists[1];
  std::string_view ports = lists[2];
  const bool has_one_port = !ports.contains(',');
  std::vector<Place> places;
  while (!hosts.empty() || !given_addresses.empty()) {
    const std::string host{pop_member(hosts)};
    const std::string given{pop_member(given_addresses)};
    const std::string port = port_or_usual(has_one_port ? ports : pop_member(ports));
    for (std::string& address : addresses_of(given.empty() ? host : given))
      places.push_back({.host = host.empty() ? given : host, .address = std::move(address), .port = port});
  }
  return places;
}

/// Any `places` are tried in place of the URL's hosts.
Link begin_connecting(const std::string& url, const std::vector<Place>& places) {
  const auto listed = [&](std::string Place::* part) {
    std::string list;
    for (const Place& place : places) list.append(&place == places.data() ? "" : ",").append(place.*part);
    return list;
  };
  const std::array lists{listed(&Place::host), listed(&Place::address), listed(&Place::port)};
  // Each overrides those before it, unless it is empty.
  const std::array<const char*, 7> names{
      "fallback_application_name", "target_session_attrs", "dbname", "host", "hostaddr", "port"};
  const std::array<const char*, 7> values{"ballast",        "read-write",     url.c_str(),
                                          lists[0].c_str(), lists[1].c_str(), lists[2].c_str()};
  return Link{PQconnectStartParams(names.data(), values.data(), 1)};
}

Duration time_to_connect(const Options& options, Duration patience) {
  const std::string text = option_in(options, "connect_timeout");
  const char* const end = text.data() + text.size();
  int seconds = 0;
  if (std::from_chars(text.data(), end, seconds).ptr != end)
    throw Error{Error::Kind::unusable, "its `connect_timeout` must be a whole number of seconds"};
  return seconds > 0 ? std::chrono::seconds{seconds} : std::max(patience, least_to_connect);
}

/// False if a place stays silent for `limit`. libpq passes by itself over those that refuse.
bool finish_connecting(PGconn* connection, Duration limit) {
  Place tried;
  Instant deadline{};
  auto need = PQstatus(connection) == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
  for (; need != PGRES_POLLING_OK; need = PQconnectPoll(connection)) {
    if (need == PGRES_POLLING_FAILED) throw Error{Error::Kind::failed, complaint_of(connection)};
    if (Place place = place_being_tried(connection); place != tried) {
      tried = std::move(place);
      deadline = after(std::chrono::steady_clock::now(), limit);
    }
    if (!wait_on(connection, need == PGRES_POLLING_READING ? POLLIN : POLLOUT, deadline)) return false;
  }
  return true;
}

}  // namespace

Link connect(const std::string& url, Duration patience) {
  // libpq cannot be told to go on to its next address, so after a silent one it starts again without it.
  std::vector<Place> places;
  while (true) {
    Link link = begin_connecting(url, places);
    const Options options{PQconninfo(link.get())};
    if (finish_connecting(link.get(), time_to_connect(options, patience))) return link;
    if (places.empty()) places = places_in(options);
    if (std::erase(places, place_being_tried(link.get())) == 0 || places.empty()) throw no_answer();
  }
}

bool wait_on(PGconn* connection, short events, Instant deadline) {
  pollfd socket{.fd = PQsocket(connection), .events = events, .revents = 0};
  while (true) {
    const std::int64_t left = in_milliseconds(between(std::chrono::steady_clock::now(), deadline));
    const int limit = left < std::numeric_limits<int>::max() ? static_cast<int>(left) + 1 : -1;
    const int ready = ::poll(&socket, 1, limit);
    if (ready >= 0 || errno != EINTR) return ready > 0;
  }
}

std::string complaint_of(PGconn* connection) {
  const std::string_view message = PQerrorMessage(connection);
  return std::string{message.substr(0, message.find('\n'))};
}

std::string option_in(const Options& options, std::string_view name) {
  for (const PQconninfoOption* option = options.get(); option != nullptr && option->keyword != nullptr;
       ++option) {
    if (option->keyword == name && option->val != nullptr) return option->val;
  }
  return {};
}

}  // namespace ballast::sql::postgres
