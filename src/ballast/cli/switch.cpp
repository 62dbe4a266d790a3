#include <boost/json/serialize.hpp>

#include "ballast/cli/admin_client.hpp"
#include "ballast/cli/report.hpp"
#include "ballast/sidecar/admin/guard.hpp"
#include "ballast/sidecar/admin/order.hpp"

namespace ballast::cli {
namespace {

std::string order_for(const SwitchOptions& options, const std::optional<std::string>& service) {
  boost::json::object order{
      {"dependency", options.words.at(0)}, {"stage", options.words.at(1)}, {"position", options.words.at(2)}};
  if (options.route) order["route"] = *options.route;
  if (options.span) order["for"] = *options.span;
  if (service) order["service"] = *service;
  return boost::json::serialize(order);
}

}  // namespace

int set_switch(const SwitchOptions& options) {
  const bool only_lists = options.words.empty() && !options.route && !options.span;
  if (!only_lists && options.words.size() != 3) {
    complain(
        "write `ballast switch DEPENDENCY breaker open|closed|lift` or `ballast switch DEPENDENCY fallback "
        "on|off|lift`, and choose the sidecar with --file or --admin");
    return exit_misuse;
  }
  const auto client = AdminClient::make(options.sidecar);
  if (!client) return exit_misuse;
  http::Fetch::Request request{.target = "/api/switches"};
  if (only_lists) return client->show(std::move(request), switches_report);

  request.method = "POST";
  request.body = order_for(options, client->service());
  if (const auto order = sidecar::admin::read_order(request.body); !order) {
    complain(order.error());
    return exit_misuse;
  }
  request.fields.emplace_back("Content-Type", "application/json");
  if (const std::string token = sidecar::admin::token_from_environment(); !token.empty()) {
    request.fields.emplace_back("Authorization", "Bearer " + token);
  }
  return client->show(std::move(request), switches_report);
}

}  // namespace ballast::cli
