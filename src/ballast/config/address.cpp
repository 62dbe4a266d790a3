#include "ballast/config/address.hpp"

#include <array>
#include <optional>

#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "ballast/config/load.hpp"
#include "ballast/config/quantities.hpp"
#include "ballast/config/slips.hpp"

namespace ballast::config {
namespace {

constexpr std::string_view http_scheme = "http://";
constexpr std::string_view https_scheme = "https://";
constexpr std::string_view unix_scheme = "unix:";
constexpr std::size_t longest_host = 253;
constexpr auto nowhere = std::string_view::npos;

/// The usual spelling of an IP address, so that equal addresses compare equal.
std::optional<std::string> canonical(int family, std::string_view text) {
  in6_addr binary{};
  std::array<char, INET6_ADDRSTRLEN> spelling{};
  if (!is_word(text, ".:") || inet_pton(family, std::string{text}.c_str(), &binary) != 1) return std::nullopt;
  return inet_ntop(family, &binary, spelling.data(), spelling.size());
}

Parsed<std::string> parse_host(std::string_view host) {
  if (host.empty()) return std::unexpected{"an address needs its host, as in 127.0.0.1:8080"};
  if (host.starts_with('[') && host.ends_with(']')) {
    if (auto address = canonical(AF_INET6, host.substr(1, host.size() - 2))) return *address;
    return std::unexpected{shown(host) + " is not an IPv6 address such as [::1]"};
  }
  if (host.contains(':')) return std::unexpected{"an IPv6 address needs brackets, as in \"[::1]:8080\""};
  if (host.find_first_not_of("0123456789.") == nowhere) {
    if (auto address = canonical(AF_INET, host)) return *address;
    return std::unexpected{shown(host) + " is not an IPv4 address such as 127.0.0.1"};
  }
  if (!is_word(host, "-_.") || host.starts_with('.') || host.contains("..") || host.size() > longest_host) {
    return std::unexpected{shown(host) + " is not a host name; use ASCII letters, digits, hyphens and dots"};
  }
  return std::string{host};
}

}  // namespace

std::expected<Address, std::string> parse_address(std::string_view text) {
  if (text.contains('$')) return std::unexpected{std::string{braces_for_variables}};
  const std::string lowered = lower_case(trimmed(text));
  std::string_view rest = lowered;
  const bool is_url = rest.starts_with(http_scheme);
  if (is_url) rest.remove_prefix(http_scheme.size());
  if (rest.starts_with('-')) {
    return std::unexpected{"a host cannot start with a dash; " + std::string{space_the_dash}};
  }
  if (rest.contains("://")) return std::unexpected{"the only scheme here is http://"};
  if (rest.ends_with('/')) rest.remove_suffix(1);
  if (rest.find_first_of("/?#@") != nowhere) {
    return std::unexpected{"an address has no path, query or user; write only host:port"};
  }
  if (rest.contains(" -")) return std::unexpected{std::string{space_the_dash}};
  if (rest.find_first_of(" ,") != nowhere) {
    return std::unexpected{"write one host:port without spaces; several make a list, as in [a:80, b:80]"};
  }

  const auto colon = rest.ends_with(']') ? nowhere : rest.rfind(':');
  if (colon == nowhere && !is_url) {
    return std::unexpected{"an address needs both host and port, as in 127.0.0.1:8080"};
  }
  const auto host = parse_host(rest.substr(0, colon));
  if (!host) return std::unexpected{host.error()};
  const std::string_view port_text = colon == nowhere ? "80" : rest.substr(colon + 1);
  const auto port = parse_count(port_text).value_or(0);
  if (port_text.find_first_not_of(digits) != nowhere || port == 0 || port > UINT16_MAX) {
    return std::unexpected{"the port must be a number from 1 to 65535"};
  }
  return Address{.host = *host, .port = static_cast<std::uint16_t>(port)};
}

Parsed<Address> parse_listener(std::string_view text) {
  const std::string lowered = lower_case(text);
  if (lowered.starts_with(https_scheme)) return std::unexpected{"write host:port, and set `tls`"};
  if (!lowered.starts_with(unix_scheme)) return parse_address(text);
  std::string_view path = trimmed(text.substr(unix_scheme.size()));
  if (path.starts_with("///")) path.remove_prefix(2);
  if (!path.starts_with('/') || path.starts_with("//") || path.ends_with('/') || !parse_line(path))
    return std::unexpected{"write the socket's absolute path, as in unix:/run/orders.sock"};
  if (path.size() >= sizeof(sockaddr_un::sun_path))
    return std::unexpected{"a socket's path has at most 107 bytes"};
  return Address{.path = std::string{path}};
}

Parsed<Address> parse_endpoint(std::string_view text) {
  const std::string lowered = lower_case(text);
  if (lowered.contains("://") && !lowered.starts_with(https_scheme) && !lowered.starts_with(http_scheme) &&
      !lowered.starts_with(unix_scheme)) {
    return std::unexpected{"the only schemes are http://, https:// and unix:"};
  }
  if (!lowered.starts_with(https_scheme)) return parse_listener(text);
  const std::string_view rest = text.substr(https_scheme.size());
  auto address = parse_address(std::string{http_scheme}.append(rest));
  if (!address) return address;
  address->secure = true;
  if (!rest.substr(rest.rfind(']') + 1).contains(':')) address->port = 443;
  return address;
}

Parsed<std::string> parse_host_name(std::string_view text) {
  if (text.contains(':') && !text.ends_with(']'))
    return std::unexpected{"write a host, without a scheme or a port"};
  return parse_host(lower_case(text));
}

bool is_certificate_name(std::string_view text) {
  if (text.contains("://")) return true;  // such as a SPIFFE id
  return text.find_first_of(":/$") == nowhere && text.find_first_not_of("0123456789.") != nowhere;
}

std::optional<std::string> canonical_ip(std::string_view text) {
  return canonical(text.contains(':') ? AF_INET6 : AF_INET, text);
}

Parsed<Network> parse_network(std::string_view text) {
  if (text.contains('$')) return std::unexpected{std::string{braces_for_variables}};
  auto host = text.substr(0, text.find('/'));
  const auto suffix = text.substr(host.size());
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const bool is_v6 = host.contains(':');
  const std::string mapped = (is_v6 ? "" : "::ffff:") + std::string{host};
  Network network;
  if (!is_word(host, ".:") || inet_pton(AF_INET6, mapped.c_str(), network.bytes.data()) != 1 ||
      (!is_v6 && !host.contains('.'))) {
    return std::unexpected{"write an IP address or a range, without a port, as in 10.0.0.0/8"};
  }
  if (suffix.empty()) return network;

  const unsigned bits = is_v6 ? 128 : 32;
  const auto length = parse_count(suffix.substr(1)).value_or(bits + 1);
  if (suffix.find_first_not_of(digits, 1) != nowhere || length > bits) {
    return std::unexpected{"after the slash write a number from 0 to " + std::to_string(bits)};
  }
  network.prefix -= bits - length;
  for (unsigned bit = network.prefix; bit < 128; ++bit) {
    if ((network.bytes.at(bit / 8) & (0x80U >> (bit % 8))) != 0) {
      return std::unexpected{
          "it could mean one address or its whole range; write the address alone, or the "
          "first address of the range, as in 10.0.0.0/8"};
    }
  }
  return network;
}

}  // namespace ballast::config
