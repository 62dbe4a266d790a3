#include "ballast/sidecar/hops/peers.hpp"

#include "ballast/http/service.hpp"

namespace ballast::sidecar {
namespace {

constexpr std::string_view ties_path = "/.well-known/ballast/ties/";
constexpr std::size_t most_messages = 256;
constexpr Duration message_timeout = std::chrono::seconds{1};

}  // namespace

Peers::Peers(net::Loop& loop, const std::vector<config::Address>& addresses) : loop_{loop} {
  for (const config::Address& address : addresses) peers_[to_string(address)].address = address;
}

void Peers::cancel_twin(const context::TieValue& ours) {
  const auto found = peers_.find(ours.twin);
  if (found == peers_.end() || messages_.size() >= most_messages) return;
  auto& [address, pool] = found->second;
  if (!pool) pool = std::make_unique<http::Pool>(loop_, address.host, address.port);

  const context::TieValue twin{.id = ours.id, .follower = !ours.follower};
  const auto message = messages_.emplace(messages_.end());
  message->emplace(
      loop_, *pool,
      http::Fetch::Request{
          .method = "DELETE", .target = std::string{ties_path} + twin.text(), .timeout = message_timeout},
      [this, message](const http::Fetch::Result& /*result*/) { messages_.erase(message); });
}

bool Peers::receive(http::ServerStream& stream, Ties& ties) {
  const http::Head& request = stream.request();
  if (!request.target.starts_with(ties_path) || request.method != "DELETE") return false;
  const auto tie = context::TieValue::read(request.target.substr(ties_path.size()));
  if (tie) ties.cancel(*tie);
  http::answer(stream, tie ? 204 : 400, {}, {});
  return true;
}

}  // namespace ballast::sidecar
