#include "ballast/durable/leases/etcd_cluster.hpp"

#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <ranges>

namespace ballast::durable {
namespace {

std::string etcd_setting(const std::string& name) {
  const char* value = std::getenv(("BALLAST_ETCD_" + name).c_str());  // NOLINT(concurrency-mt-unsafe)
  return value ? value : "";
}

bool is_host_and_port(std::string_view address) {
  const std::size_t colon = address.rfind(':');
  if (colon == 0 || colon == std::string_view::npos) return false;
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(address.begin() + colon + 1, address.end(), port);
  return error == std::errc{} && end == address.end() && port != 0 &&
         address.find_first_of("/?# ") == std::string_view::npos;
}

/// It never quotes the location, which may hold a password.
std::unexpected<Failure> bad_location(std::string message) {
  return std::unexpected{Failure{.message = std::move(message), .permanent = true}};
}

}  // namespace

Answer<EtcdCluster> EtcdCluster::at(std::string_view location) {
  constexpr auto form = "write etcd://HOST:PORT, or etcds:// for TLS, with commas between the members";
  const bool secure = location.starts_with("etcds://");
  if (!secure && !location.starts_with("etcd://")) return bad_location(form);
  if (location.contains('@')) {
    return bad_location(
        "give etcd's credentials in BALLAST_ETCD_USER and BALLAST_ETCD_PASSWORD, not in its URL");
  }

  EtcdCluster cluster{.user = etcd_setting("USER"),
                      .password = etcd_setting("PASSWORD"),
                      .authority = etcd_setting("CACERT"),
                      .certificate = etcd_setting("CERT"),
                      .key = etcd_setting("KEY")};
  location.remove_prefix(location.find("//") + 2);
  if (location.ends_with('/')) location.remove_suffix(1);
  for (const auto part : std::views::split(location, ',')) {
    const std::string address{part.begin(), part.end()};
    if (!is_host_and_port(address)) return bad_location(form);
    cluster.members.push_back((secure ? "https://" : "http://") + address);
  }
  if (cluster.members.empty()) return bad_location(form);
  if (!secure && !(cluster.authority.empty() && cluster.certificate.empty()))
    return bad_location("a certificate is set for etcd, but etcd:// does not use TLS; write etcds://");
  return cluster;
}

}  // namespace ballast::durable
