#include "ballast/sidecar/admin/members.hpp"

#include "ballast/config/text.hpp"

namespace ballast::sidecar::admin {
namespace {

namespace json = boost::json;

/// What another host wrote need not be UTF-8.
json::value foreign_text(const std::string& text) {
  return text.empty() ? nullptr : json::value(config::visible(text));
}

json::value describe_member(const MembersView::Row& row) {
  const gossip::Offer& offer = row.member.offer;
  return {{"name", foreign_text(row.member.name)},  {"self", row.is_self},
          {"service", foreign_text(offer.service)}, {"endpoint", foreign_text(offer.endpoint)},
          {"zone", foreign_text(offer.zone)},       {"state", name_of(row.member.state)},
          {"ready", row.member.serves()},           {"phi", row.phi ? json::value(*row.phi) : nullptr}};
}

json::value describe_gossip(const gossip::Counts& counts) {
  json::object dropped;
  for (std::size_t i = 0; i < counts.dropped.size(); ++i)
    dropped[gossip::drop_names.at(i)] = counts.dropped.at(i);
  return {{"sent", counts.sent},
          {"sent_bytes", counts.sent_bytes},
          {"suspicions", counts.suspicions},
          {"convictions", counts.convictions},
          {"dropped", std::move(dropped)}};
}

json::value describe_coordinator(const MembersView::Coordinator& coordinator) {
  return {{"location", coordinator.location},
          {"up", !coordinator.failure},
          {"failure", foreign_text(coordinator.failure.value_or(""))}};
}

}  // namespace

json::value describe_members(const MembersView& view) {
  json::array known;
  for (const MembersView::Row& row : view.rows) known.push_back(describe_member(row));
  return {{"advertised", view.advertised},
          {"not_advertised_because", view.obstacle.empty() ? nullptr : json::value(view.obstacle)},
          {"gossip", view.gossip ? describe_gossip(*view.gossip) : nullptr},
          {"coordinator", view.coordinator ? describe_coordinator(*view.coordinator) : nullptr},
          {"known", std::move(known)}};
}

}  // namespace ballast::sidecar::admin
