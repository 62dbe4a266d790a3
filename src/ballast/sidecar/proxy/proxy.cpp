#include "ballast/sidecar/proxy/proxy.hpp"

#include "ballast/sidecar/once/desk.hpp"
#include "ballast/sidecar/once/steps.hpp"
#include "ballast/sidecar/once/writes.hpp"
#include "ballast/sidecar/proxy/exchange.hpp"
#include "ballast/sidecar/shift.hpp"

namespace ballast::sidecar {

void refuse(http::ServerStream& stream, const Problem& problem, Journal* journal,
            std::string_view dependency) {
  const std::size_t bytes = report(stream, problem, Executed::no);
  if (journal != nullptr) {
    journal->note({.dependency = dependency,
                   .request = stream.request().method.empty() ? nullptr : &stream.request(),
                   .status = problem.status,
                   .reason = problem.reason,
                   .reply_bytes = bytes});
  }
}

Proxy::Proxy(const Workplace& workplace, Shift& shift, Dependency& dependency, std::uint64_t seed)
    : loop_{workplace.loop},
      dependency_{dependency},
      shift_{shift},
      orphans_{workplace.orphans},
      journal_{workplace.journal},
      random_{seed},
      peers_{loop_, dependency.config().peers},
      pools_(dependency.targets().size()) {}

void Proxy::share_pools_of(Proxy& earlier) {
  const config::Dependency& before = earlier.dependency_.config();
  const config::Dependency& config = dependency_.config();
  if (before.protocol != config.protocol || before.max_connection_age != config.max_connection_age) return;
  const Endpoints& targets = dependency_.targets();
  for (std::size_t index = 0; index < earlier.pools_.size(); ++index) {
    if (!earlier.pools_[index]) continue;
    const net::Target& target = earlier.dependency_.targets()[index];
    const bool stayed = index < targets.size() && targets[index] == target;
    const auto place =
        stayed ? index : static_cast<std::size_t>(std::ranges::find(targets, target) - targets.begin());
    if (place < pools_.size()) pools_[place] = earlier.pools_[index];
  }
}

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
  if (dependency_.blurs_guards(request, route)) [[unlikely]] {
    refuse(stream, unclear_path);
    return nullptr;
  }
  if (route.guards_writes && needs_guard(request, route.config))
    return start_write(*this, route, stream, fallback);
  return std::make_unique<Exchange>(*this, route, stream, fallback);
}

const config::File& Proxy::file() const { return shift_.generation().file(); }

http::Use Proxy::use() { return shift_.use(); }

Proxy* Proxy::sibling(std::string_view name) { return shift_.proxy(name); }

http::Pool& Proxy::pool(std::size_t endpoint) {
  std::shared_ptr<http::Pool>& pool = pools_[endpoint];
  if (!pool) {
    const config::Dependency& config = dependency_.config();
    const bool is_http2 = config.protocol == config::Protocol::http2;
    pool = std::make_shared<http::Pool>(
        loop_, dependency_.targets()[endpoint],
        http::Pool::Options{.max_age = config.max_connection_age,
                            .protocol = is_http2 ? http::Protocol::http2 : http::Protocol::http1});
  }
  return *pool;
}

}  // namespace ballast::sidecar
