#include "ballast/tools/simulate/scenario/kinds.hpp"

namespace ballast::tools::simulate {
namespace {

constexpr double highest_rate = 1e7;

struct LatencyKeys {
  std::optional<Duration> min{};
  std::optional<Duration> max{};
  std::optional<Duration> mean{};
  std::optional<Duration> median{};
  std::optional<Duration> p99{};
};

bool read_latency(const Field& field, Latency& latency) {
  if (field.node->form == config::Value::Form::scalar) {
    Duration span{};
    const bool read = config::duration().read(field, span);
    latency = Latency::fixed(span);
    return read;
  }
  using S = LatencyKeys;
  static const Table<S> table{
      in_a_scenario,
      {
          {"min", config::duration(), &S::min, "The least of a uniform distribution."},
          {"max", config::duration(), &S::max, "The most of it."},
          {"mean", config::duration(), &S::mean, "Of an exponential distribution."},
          {"median", config::duration(), &S::median, "Of a log-normal distribution."},
          {"p99", config::duration(), &S::p99, "Its 99th percentile."},
      }};
  S keys;
  if (!read_mapping(table, field, keys)) return false;
  const auto& [least, most, mean, median, p99] = keys;
  const std::size_t count = field.node->entries.size();
  if (count == 1 && mean) {
    latency = Latency::exponential(*mean);
  } else if (count == 2 && least && most && *least <= *most) {
    latency = Latency::uniform(*least, *most);
  } else if (count == 2 && median && p99 && *median > Duration::zero() && *median <= *p99) {
    latency = Latency::log_normal(*median, *p99);
  } else {
    field.refuse(
        "is no distribution; write it as 10ms, {median: 10ms, p99: 40ms}, {mean: 10ms} or {min: 5ms, max: "
        "15ms}");
    return false;
  }
  return true;
}

bool read_stall(const Field& field, Stall& stall) {
  static const Table<Stall> table{in_a_scenario,
                                  {
                                      {"share", share_kind(), &Stall::share, "The requests that stall."},
                                      {"for", config::duration(), &Stall::span, "How much longer they take."},
                                  }};
  return field.is_off() || read_mapping(table, field, stall, {"share", "for"});
}

Parsed<double> parse_requests_a_second(std::string_view text) {
  const Parsed<Rate> rate = config::parse_rate(text);
  if (!rate) return std::unexpected{rate.error()};
  const double each_second = rate->calls / in_seconds(rate->per);
  if (each_second > highest_rate) return std::unexpected{"it must be at most 10000000/s"};
  return each_second;
}

Parsed<config::Match> parse_request(std::string_view text) {
  Parsed<config::Match> match = config::parse_match(text);
  if (!match) return match;
  if (match->method.empty()) match->method = "GET";
  if (!text.contains('/')) match->path = "/";
  if (match->path.contains('*')) return std::unexpected{"write one request, as in GET /items/7"};
  return match;
}

bool is_within(const Field& field, std::size_t count, std::size_t most) {
  if (count > most) field.refuse("may have at most " + std::to_string(most) + " entries");
  return count <= most;
}

}  // namespace

Kind<std::string> name_kind() { return config::scalar("name", config::parse_name); }
Kind<double> rate_kind() { return config::scalar("rate", parse_requests_a_second); }
Kind<Latency> latency_kind() { return config::compound("distribution", read_latency); }
Kind<Stall> stall_kind() { return config::compound("stall", read_stall); }
Kind<config::Match> request_kind() { return config::scalar("request", parse_request); }

Kind<double> share_kind() {
  return config::only_if(
      config::scalar("percentage", config::parse_percentage), [](double share) { return share <= 1; },
      "must be at most 100%");
}

Kind<std::uint32_t> count_from(std::uint32_t least, std::uint32_t most) {
  return config::scalar("count", [=](std::string_view text) -> Parsed<std::uint32_t> {
    Parsed<std::uint32_t> count = config::parse_count(text);
    if (!count || (*count >= least && *count <= most)) return count;
    return std::unexpected{"it must be from " + std::to_string(least) + " to " + std::to_string(most)};
  });
}

std::vector<Field> named_entries(const Field& field, std::size_t most) {
  std::vector<Field> entries;
  if (!field.expect_mapping() || !is_within(field, field.node->entries.size(), most)) return entries;
  for (const config::Entry& entry : field.node->entries) {
    if (const auto name = config::parse_name(entry.key); !name) {
      field.report->add(entry.line, shown(entry.key) + " cannot be a name: " + name.error());
    } else {
      entries.push_back(field.child(entry));
    }
  }
  return entries;
}

std::vector<Field> listed_items(const Field& field, std::size_t most) {
  if (field.node->form == config::Value::Form::nothing || !is_within(field, field.node->items.size(), most))
    return {};
  return field.items();
}

}  // namespace ballast::tools::simulate
