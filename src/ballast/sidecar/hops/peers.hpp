#pragma once

#include <list>
#include <map>
#include <memory>
#include <string>

#include "ballast/config/model.hpp"
#include "ballast/http/fetch.hpp"
#include "ballast/sidecar/hops/ties.hpp"

namespace ballast::sidecar {

/// One worker's line to the sidecars of the service's other replicas, for cancelling tied requests. It
/// contacts only those that the file names, whatever a request says.
class Peers : Pinned {
 public:
  Peers(net::Loop& loop, const std::vector<config::Address>& addresses);

  [[nodiscard]] bool empty() const { return peers_.empty(); }
  [[nodiscard]] bool includes(std::string_view address) const { return peers_.contains(address); }

  /// Tells the twin's sidecar that our copy has started. If that fails, both copies run.
  void cancel_twin(const context::TieValue& ours);

  /// If this is such a message from a peer, obeys and answers it, and returns true.
  static bool receive(http::ServerStream& stream, Ties& ties);

 private:
  struct Peer {
    config::Address address;
    std::unique_ptr<http::Pool> pool;  // made on first use
  };

  net::Loop& loop_;
  std::map<std::string, Peer, std::less<>> peers_;
  std::list<std::optional<http::Fetch>> messages_;
};

}  // namespace ballast::sidecar
