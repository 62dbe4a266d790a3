#include "ballast/config/stages.hpp"

#include <array>
#include <utility>

#include "ballast/config/quantities.hpp"
#include "ballast/config/slips.hpp"

namespace ballast::config {
namespace {

/// The key that a single value in place of a stage is most likely meant for.
constexpr auto main_keys = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"rate_limit", "rate"},
    {"bulkhead", "limit"},
    {"retry", "attempts"},
    {"hedge", "after"},
    {"idempotency", "ttl"},
    {"fence", "lease"},
    {"one_time_token", "ttl"},
});

std::string_view text_of(const Field& field) { return trimmed(field.node->text); }

std::string mend_for(const Field& stage) {
  const auto text = text_of(stage);
  if (assigned_key(text)) return "; " + std::string{use_a_colon};
  if (text == "tied" && stage.key == "hedge") return "; write `hedge: {tied: true}`";
  const bool is_value = (text == "adaptive" && stage.key == "bulkhead") ||
                        (!text.empty() && stage.key == "fence") || text.find_first_of(digits) <= 1;
  for (const auto& [name, key] : main_keys) {
    if (name == stage.key && is_value)
      return "; write " + shown(stage.key + ": {" + std::string{key} + ": " + std::string{text} + "}");
  }
  return {};
}

}  // namespace

bool read_stage(const Field& field, bool& enabled) {
  const auto switched = parse_switch(text_of(field));
  if (!switched && field.node->form != Value::Form::mapping) {
    field.refuse("must be `on`, `off`, or a mapping with its keys indented below it" + mend_for(field));
    return false;
  }
  enabled = switched.value_or(true);
  return true;
}

bool read_rate_limit(const Field& field, RateLimitSettings& settings) {
  if (const auto algorithm = field.find("algorithm")) {
    if (text_of(*algorithm) != "token_bucket") settings.burst.reset();
    if (text_of(*algorithm) != "leaky_bucket") settings.max_wait.reset();
  }
  return read_stage(field, settings.enabled);
}

bool read_bulkhead(const Field& field, BulkheadSettings& settings) {
  if (const auto per = field.find("per"); per && per->is_off()) settings.total.reset();
  return read_stage(field, settings.enabled);
}

bool read_hedge(const Field& field, HedgeSettings& settings) {
  if (!read_stage(field, settings.enabled)) return false;
  if (field.find("after")) settings.tied = false;
  if (const auto tied = field.find("tied")) settings.tied = !tied->is_off();
  if (settings.tied) settings.after.reset();
  if (settings.enabled && !settings.is_on()) settings.after = p95;
  return true;
}

bool read_force(const Field& field, ForceSettings& /*settings*/) {
  if (field.node->form == Value::Form::mapping) return true;
  field.refuse("takes what to force, as in `force: {breaker: open}` or `force: {fallback: on}`");
  return false;
}

}  // namespace ballast::config
