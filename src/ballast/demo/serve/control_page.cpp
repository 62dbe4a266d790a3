#include "ballast/demo/serve/control_page.hpp"

#include <algorithm>
#include <system_error>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "ballast/core/text.hpp"
#include "ballast/demo/serve/directions.hpp"

namespace ballast::demo {
namespace {

namespace admin = sidecar::admin;

constexpr std::string_view orders_prefix = "/api/demo/";

class RelayedReply final : public http::Handler {
 public:
  RelayedReply(net::Loop& loop, http::ServerStream& stream, http::Pool& sidecar, const std::string& target)
      : stream_{stream}, fetch_{loop, sidecar, {.target = target}, [this](http::Fetch::Result reply) {
                                  note(std::move(reply));
                                }} {}

  std::optional<Instant> advance(Instant /*now*/) override {
    if (stream_.caller_left()) return std::nullopt;
    if (!reply_) return never;
    admin::send_reply(stream_, *reply_);
    return std::nullopt;
  }

 private:
  void note(http::Fetch::Result reply) {
    if (reply) {
      reply_ = admin::Reply{
          .status = reply->head->status, .type = admin::json_type, .body = std::move(reply->body)};
    } else {
      reply_ = admin::error_reply({.status = 502, .why = http::describe(reply.error())});
    }
    stream_.wake();
  }

  http::ServerStream& stream_;
  std::optional<admin::Reply> reply_;
  http::Fetch fetch_;
};

}  // namespace

ControlPage::ControlPage(net::Loop& loop, const Layout& layout, std::deque<Supplier>& suppliers,
                         Shoppers& shoppers)
    : loop_{loop},
      layout_{layout},
      suppliers_{suppliers},
      shoppers_{shoppers},
      server_{loop, *this, layout.page_port()} {
  for (const Layout::Site& site : layout.sites()) {
    http::Pool& pool = admins_.emplace_back(loop, loopback, site.file.admin->port);
    for (const char* target : {"/api/status", "/api/decisions"})
      relays_["/sidecars/" + site.file.service + target] = {.sidecar = &pool, .target = target};
  }
}

std::unique_ptr<http::Handler> ControlPage::serve(http::ServerStream& stream) {
  const http::Head& request = stream.request();
  const bool reads = request.method == "GET" || request.method == "HEAD";
  if (const auto rejection = reads ? guard_.vet_reading(request) : guard_.vet_change(request)) {
    admin::send_reply(stream, admin::error_reply(*rejection));
  } else if (const auto relay = relays_.find(request.path()); reads && relay != relays_.end()) {
    return std::make_unique<RelayedReply>(loop_, stream, *relay->second.sidecar, relay->second.target);
  } else {
    admin::send_reply(stream, reply_to(request));
  }
  return nullptr;
}

admin::Reply ControlPage::reply_to(const http::Head& request) {
  std::string_view path = request.path();
  if (request.method == "POST" && path.starts_with(orders_prefix)) {
    path.remove_prefix(orders_prefix.size());
    const std::string_view subject = pop_member(path, '/');
    try {
      if (obey(subject, path)) return state();
    } catch (const std::system_error& error) {
      return admin::error_reply({.status = 500, .why = error.what()});
    }
    return admin::error_reply({.status = 404,
                               .why = "the orders are load/on, load/off, and inventory, coupons or payment "
                                      "with /healthy, /flaky, /failing, /slow or /down"});
  }
  if (request.method != "GET" && request.method != "HEAD") return admin::wrong_method("GET, HEAD");
  if (path == "/api/demo") return state();
  return admin::file_reply(path == "/" ? "/demo/index.html" : path);
}

bool ControlPage::obey(std::string_view subject, std::string_view order) {
  if (subject == "load" && (order == "on" || order == "off")) {
    shoppers_.set_active(order == "on");
    return true;
  }
  const auto supplier = std::ranges::find(suppliers_, subject, &Supplier::name);
  const auto* const condition = std::ranges::find(condition_names, order);
  if (supplier == suppliers_.end() || condition == condition_names.end()) return false;
  supplier->set(static_cast<Condition>(condition - condition_names.begin()));
  return true;
}

admin::Reply ControlPage::state() const {
  boost::json::object conditions;
  for (const Supplier& supplier : suppliers_)
    conditions[supplier.name()] = condition_names.at(std::to_underlying(supplier.condition()));
  const boost::json::object state{{"load", shoppers_.are_active()},
                                  {"conditions", std::move(conditions)},
                                  {"requests",
                                   {{"succeeded", shoppers_.count(Ending::succeeded)},
                                    {"degraded", shoppers_.count(Ending::degraded)},
                                    {"failed", shoppers_.count(Ending::failed)}}},
                                  {"admin", admin_addresses(layout_)}};
  return {.type = admin::json_type, .body = serialize(state) + '\n'};
}

}  // namespace ballast::demo
