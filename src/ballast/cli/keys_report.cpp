#include "ballast/cli/keys_report.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include <boost/algorithm/hex.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fmt/format.h>

#include "ballast/cli/stored_text.hpp"
#include "ballast/cli/table.hpp"
#include "ballast/config/text.hpp"

namespace ballast::cli {
namespace {

using config::visible;
using durable::KeyRecord;
using durable::KeyState;
using durable::Message;

constexpr std::size_t longest_body_shown = 2048;

std::string state_name(KeyState state) {
  return std::string{durable::key_state_names.at(std::to_underlying(state))};
}

std::string fields_text(const Message::Fields& fields) {
  std::string text;
  for (const auto& [name, value] : fields) text += fmt::format("  {}: {}\n", visible(name), visible(value));
  return text;
}

std::string body_text(std::string_view body) {
  std::string text;
  for (const auto line : std::views::split(body.substr(0, longest_body_shown), '\n')) {
    text += "  " + visible({line.begin(), line.end()}) + "\n";
  }
  if (body.size() <= longest_body_shown) return text;
  return text + fmt::format("  ... of {} bytes, which --json gives whole\n", body.size());
}

std::string reply_text(const Message& reply) {
  const std::string head = reply.status == 0 ? ""
                                             : fmt::format("  {} {}\n{}\n", reply.status, visible(reply.line),
                                                           fields_text(reply.fields));
  return head + (reply.body_lost ? "  (the body was too large to keep)\n" : body_text(reply.body)) +
         fields_text(reply.trailers);
}

boost::json::array fields_json(const Message::Fields& fields) {
  boost::json::array pairs;
  for (const auto& [name, value] : fields)
    pairs.emplace_back(boost::json::array{json_text(name), json_text(value)});
  return pairs;
}

boost::json::value reply_json(const KeptReply& reply) {
  if (!reply) return nullptr;
  boost::json::object described{
      {"headers", fields_json(reply->fields)}, {"body", nullptr}, {"trailers", fields_json(reply->trailers)}};
  if (!config::parse_text(reply->body)) {
    described["body_hex"] = boost::algorithm::hex_lower(reply->body);
  } else if (!reply->body_lost) {
    described["body"] = reply->body;
  }
  return described;
}

boost::json::object record_json(const KeyRecord& record) {
  using boost::json::value;
  return {{"id", record.id.hex()},
          {"service", json_text(record.name.service)},
          {"scope", record.name.scope.empty() ? value{} : json_text(record.name.scope)},
          {"key", json_text(record.name.key)},
          {"request", json_text(record.summary)},
          {"state", state_name(record.state)},
          {"status", record.status == 0 ? value{} : value(record.status)},
          {"reruns", record.reruns},
          {"created", in_utc(record.created)},
          {"expires", record.expires == 0 ? value{} : value(in_utc(record.expires))}};
}

}  // namespace

std::string whose(const durable::KeyFilter& filter) {
  return (filter.service ? " of " + config::shown(*filter.service) : "") +
         (filter.scope ? " in the scope " + config::shown(*filter.scope) : "");
}

std::string keys_table(std::span<const KeyRecord> records) {
  std::vector<Row> rows{{"ID", "SERVICE", "SCOPE", "KEY", "REQUEST", "STATE", "CREATED", "STATUS"}};
  for (const KeyRecord& record : records) {
    rows.push_back({record.id.hex(), visible(record.name.service, widest_cell),
                    or_dash(visible(record.name.scope, widest_cell)), visible(record.name.key, widest_cell),
                    or_dash(visible(record.summary, widest_cell)), state_name(record.state),
                    in_utc(record.created), record.status == 0 ? "-" : std::to_string(record.status)});
  }
  return tabulate(rows, rows.front().size() - 1);
}

std::string keys_report(std::span<const KeyRecord> records, bool more, const durable::KeyFilter& filter) {
  if (!records.empty()) return keys_table(records) + (more ? "\nThere are older ones; raise --limit.\n" : "");
  if (!filter.state) return fmt::format("There is no key{}.\n", whose(filter));
  return fmt::format(
      "No key{} {}.\n", whose(filter),
      filter.state == KeyState::unknown ? "has an unknown outcome" : "is " + state_name(*filter.state));
}

std::string keys_json(std::span<const KeyRecord> records, bool more) {
  boost::json::array keys;
  for (const KeyRecord& record : records) keys.emplace_back(record_json(record));
  return serialize(boost::json::object{{"keys", std::move(keys)}, {"more", more}}) + "\n";
}

std::string key_report(const KeyRecord& record, const KeptReply& reply) {
  std::string text;
  const auto add = [&](std::string_view label, std::string_view value) { text += labelled(label, value); };
  add("Id", record.id.hex());
  add("Service", record.name.service);
  add("Scope", record.name.scope);
  add("Key", record.name.key);
  add("Request", record.summary);
  add("State", state_name(record.state));
  if (record.status != 0) add("Status", std::to_string(record.status));
  if (record.reruns != 0) add("Reruns", std::to_string(record.reruns));
  add("Created", in_utc(record.created));
  if (record.expires != 0) add("Expires", in_utc(record.expires));
  if (reply) text += "\n" + reply_text(*reply);
  if (record.state == KeyState::unknown) {
    text +=
        "\nFind out whether it ran. Then `ballast keys settle` it, with --free if it did not, or with "
        "--status\n"
        "and its reply if it did.\n";
  }
  return text;
}

std::string key_json(const KeyRecord& record, const KeptReply& reply) {
  boost::json::object described = record_json(record);
  described["reply"] = reply_json(reply);
  return serialize(described) + "\n";
}

std::string settled_report(const KeyRecord& record, const KeptReply& reply) {
  const std::string key = config::shown(record.name.key);
  if (!reply) return fmt::format("Freed {}. The next request with this key will run.\n", key);
  return fmt::format("Settled {}. A repeat gets {} and will not run.\n", key, reply->status);
}

std::string settled_json(const KeyRecord& record, const KeptReply& reply) {
  return serialize(boost::json::object{{"id", record.id.hex()}, {"state", reply ? "done" : "freed"}}) + "\n";
}

}  // namespace ballast::cli
