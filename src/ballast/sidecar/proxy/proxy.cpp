#include "ballast/sidecar/proxy/proxy.hpp"

#include "ballast/sidecar/proxy/exchange.hpp"

namespace ballast::sidecar {

Proxy::Proxy(net::Loop& loop, Dependency& dependency, std::deque<Proxy>& siblings, Journal* journal,
             std::uint64_t seed)
    : loop_{loop},
      dependency_{dependency},
      siblings_{siblings},
      journal_{journal},
      random_{seed},
      peers_{loop, dependency.config().peers},
      pools_(dependency.config().endpoints.size()) {}

std::unique_ptr<http::Handler> Proxy::serve(http::ServerStream& stream) {
  if (!peers_.empty() && Peers::receive(stream, dependency_.ties())) return nullptr;
  return std::make_unique<Exchange>(*this, stream);
}

void Proxy::reject(http::ServerStream& stream, const http::Rejection& rejection) {
  const Problem problem = problem_for(rejection);
  const std::size_t bytes = report(stream, problem, Executed::no);
  if (journal_ != nullptr) {
    journal_->note({.dependency = dependency_.config().name,
                    .status = problem.status,
                    .reason = problem.reason,
                    .reply_bytes = bytes});
  }
}

Proxy* Proxy::sibling(std::string_view name) {
  for (Proxy& proxy : siblings_) {
    if (!proxy.dependency_.is_inbound() && proxy.dependency_.config().name == name) return &proxy;
  }
  return nullptr;
}

http::Pool& Proxy::pool(std::size_t endpoint) {
  std::unique_ptr<http::Pool>& pool = pools_[endpoint];
  if (!pool) {
    const config::Dependency& config = dependency_.config();
    const auto& [host, port] = config.endpoints[endpoint];
    pool = std::make_unique<http::Pool>(loop_, host, port, config.max_connection_age);
  }
  return *pool;
}

}  // namespace ballast::sidecar
