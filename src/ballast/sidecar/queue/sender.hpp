#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "ballast/sidecar/dependency.hpp"

namespace ballast::sidecar {

/// Who a queued request is from, which decides at its delivery what it may claim and whose key it uses.
struct Sender {
  http::Origin origin{};
  /// Only its fingerprint is kept, which is empty if there was none.
  net::Certificate certificate{};

  /// The bytes of the address, a letter for trust, and the fingerprint.
  [[nodiscard]] static std::string encode(http::ServerStream& caller, const Dependency& listener) {
    const net::Ip address = listener.address_of(caller);
    std::string stored{address.begin(), address.end()};
    stored += listener.trusts(caller) ? 't' : '-';
    if (const net::Certificate* presented = caller.certificate()) stored += presented->fingerprint;
    return stored;
  }

  [[nodiscard]] static Sender decode(std::string_view stored) {
    const auto take = [&stored](std::size_t count) {
      const std::string_view part = stored.substr(0, count);
      stored.remove_prefix(part.size());
      return part;
    };
    Sender sender;
    std::ranges::copy(take(sender.origin.address.size()), sender.origin.address.begin());
    sender.origin.trusted = take(1) == "t";
    sender.certificate.fingerprint = stored;
    return sender;
  }
};

}  // namespace ballast::sidecar
