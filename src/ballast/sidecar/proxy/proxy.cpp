#include "ballast/sidecar/proxy/proxy.hpp"

#include "ballast/sidecar/once/desk.hpp"
#include "ballast/sidecar/once/steps.hpp"
#include "ballast/sidecar/once/writes.hpp"
#include "ballast/sidecar/proxy/exchange.hpp"

namespace ballast::sidecar {

Proxy::Proxy(net::Loop& loop, Dependency& dependency, std::deque<Proxy>& siblings, Orphans& orphans,
             Journal* journal, std::uint64_t seed)
    : loop_{loop},
      dependency_{dependency},
      siblings_{siblings},
      orphans_{orphans},
      journal_{journal},
      random_{seed},
      peers_{loop, dependency.config().peers},
      pools_(dependency.config().endpoints.size()) {}

std::unique_ptr<http::Handler> Proxy::serve(http::ServerStream& stream) {
  if (!peers_.empty() && Peers::receive(stream, dependency_.ties())) return nullptr;
  if (dependency_.durables() != nullptr && is_for_desk(stream.request())) return serve_at_desk(*this, stream);
  if (!dependency_.is_inbound() && stream.request().find(http::Known::ballast_step) != nullptr)
    return start_step(*this, stream);
  return start(stream, Fallback::on);
}

std::unique_ptr<http::Handler> Proxy::start(http::ServerStream& stream, Fallback fallback) {
  const http::Head& request = stream.request();
  Route& route = dependency_.route_for(request.method, request.target);
  if (route.guards_writes && needs_guard(request, route.config))
    return start_write(*this, route, stream, fallback);
  return std::make_unique<Exchange>(*this, route, stream, fallback);
}

void Proxy::reject(http::ServerStream& stream, const http::Rejection& rejection) {
  refuse(stream, problem_for(rejection));
}

void Proxy::refuse(http::ServerStream& stream, const Problem& problem) {
  const std::size_t bytes = report(stream, problem, Executed::no);
  if (journal_ != nullptr) {
    journal_->note({.dependency = dependency_.config().name,
                    .request = stream.request().method.empty() ? nullptr : &stream.request(),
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
    pool = std::make_unique<http::Pool>(loop_, net::Target{.host = host, .port = port},
                                        http::Pool::Options{.max_age = config.max_connection_age});
  }
  return *pool;
}

}  // namespace ballast::sidecar
