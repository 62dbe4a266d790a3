#include "ballast/drill/link.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "ballast/config/quantities.hpp"

namespace ballast::drill {

Link::Link(net::Loop& loop, std::string service, const config::Address& address, const Terms& terms)
    : loop_{loop},
      service_{std::move(service)},
      title_{fmt::format("the sidecar of {} at {}", service_, to_string(address))},
      terms_{terms},
      pool_{loop, address.host, address.port} {}

void Link::ask_status(OnAnswer on_answer) { send({.target = "/api/status"}, std::move(on_answer)); }

void Link::vet(const tools::drill::PlannedFault& fault, OnAnswer on_answer) {
  post({{"dry_run", true}}, {&fault}, std::move(on_answer));
}

void Link::order(std::uint32_t serial, const Faults& faults, OnAnswer on_answer) {
  post({{"serial", serial}, {"lease", config::duration_text(terms_.lease)}}, faults, std::move(on_answer));
}

void Link::post(boost::json::object order, const Faults& faults, OnAnswer on_answer) {
  order["drill"] = terms_.drill;
  boost::json::array& listed = order["faults"].emplace_array();
  for (const tools::drill::PlannedFault* fault : faults) {
    boost::json::object words;
    for (const auto& [key, value] : fault->words) words[key] = value;
    listed.push_back(std::move(words));
  }
  http::Fetch::Request request{.method = "POST",
                               .target = "/api/faults",
                               .fields = {{"Content-Type", "application/json"}},
                               .body = boost::json::serialize(order)};
  if (!terms_.token.empty()) request.fields.emplace_back("Authorization", "Bearer " + terms_.token);
  send(std::move(request), std::move(on_answer));
}

void Link::send(http::Fetch::Request request, OnAnswer on_answer) {
  request.timeout = terms_.lease / 2;
  const auto place = fetches_.emplace(fetches_.end());
  place->emplace(
      loop_, pool_, std::move(request),
      [this, place, tell = std::move(on_answer)](const http::Fetch::Result& result) {
        fetches_.erase(place);
        try {
          tell(understand(result));
        } catch (const std::exception&) {
          tell(std::unexpected{Trouble{.why = title_ + " does not answer as this version of Ballast does"}});
        }
      });
}

Link::Answer Link::understand(const http::Fetch::Result& result) const {
  if (!result) {
    return std::unexpected{
        Trouble{.why = fmt::format("{} does not answer: {}", title_, describe(result.error()))}};
  }
  boost::json::value document = boost::json::parse(result->body);
  if (result->head->status != 200) {
    const std::string error = config::visible(document.at("error").as_string(), 400);
    return std::unexpected{Trouble{.status = result->head->status, .why = title_ + " refuses: " + error}};
  }
  const std::string_view service = document.at("service").as_string();
  if (service == service_) return document;
  return std::unexpected{
      Trouble{.why = fmt::format("{} says that it is for {}", title_, config::shown(service))}};
}

}  // namespace ballast::drill
