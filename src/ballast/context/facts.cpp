#include "ballast/context/facts.hpp"

#include "ballast/core/text.hpp"

namespace ballast::context {
namespace {

constexpr std::string_view member_key = "ballast";
constexpr std::uint64_t most_milliseconds = 999'999'999'999;

template <class T>
void tighten(std::optional<T>& known, T news) {
  known = known ? std::min(*known, news) : news;
}

void tighten_time(std::optional<Duration>& known, std::string_view text) {
  if (const auto count = whole_number(text)) {
    tighten<Duration>(known, std::chrono::milliseconds{std::min(*count, most_milliseconds)});
  }
}

void tighten_retries(std::optional<std::uint8_t>& known, std::string_view text) {
  if (const auto count = whole_number(text))
    tighten(known, static_cast<std::uint8_t>(std::min<std::uint64_t>(*count, UINT8_MAX)));
}

/// OpenTelemetry decodes and trims keys, and lets the last of two win. So `%62allast=p2` from a stranger
/// would come out of the service as our member, and be trusted.
std::string as_decoded(std::string_view key) {
  std::string visible = percent_decoded(key);
  std::erase_if(visible, [](char byte) { return byte <= ' ' || byte > '~' || byte == '+'; });
  return visible;
}

}  // namespace

// A repeated field may have been joined into a list on its way.

void Facts::read_timeout(std::string_view value) {
  while (!value.empty()) tighten_time(timeout_, pop_member(value, ','));
}

void Facts::read_retries(std::string_view value) {
  while (!value.empty()) tighten_retries(retries_, pop_member(value, ','));
}

void Facts::read_priority(std::string_view value) {
  while (!value.empty()) {
    const auto* name = std::ranges::find(priority_names, pop_member(value, ','));
    if (name != priority_names.end())
      tighten(stated_priority_, static_cast<Priority>(name - priority_names.begin()));
  }
}

void Facts::read_baggage(std::string_view value, std::string& others, std::string_view also_ours) {
  while (!value.empty()) {
    const std::string_view member = pop_member(value, ',');
    std::string_view rest = member;
    const std::string_view key = pop_member(rest, '=');
    if (key == member_key) {
      read_member(pop_member(rest, ';'));
      continue;
    }
    const std::string name = as_decoded(key);
    if (!member.empty() && name != member_key && (also_ours.empty() || name != also_ours))
      others.append(others.empty() ? "" : ",").append(member);
  }
}

void Facts::read_member(std::string_view value) {
  std::optional<std::uint64_t> issuer;
  std::optional<std::uint64_t> number;
  while (!value.empty()) {
    const std::string_view part = pop_member(value, '.');
    const std::string_view digits = part.substr(part.empty() ? 0 : 1);
    if (part.starts_with('t')) tighten_time(relayed_, digits);
    if (part.starts_with('r')) tighten_retries(retries_, digits);
    if (part.starts_with('s')) issuer = whole_number(digits, 16);
    if (part.starts_with('k')) number = whole_number(digits, 16);
    if (const auto level = part.starts_with('p') ? whole_number(digits) : std::nullopt;
        level && *level < priority_names.size()) {
      tighten(relayed_priority_, static_cast<Priority>(*level));
    }
  }
  if (issuer && number) ticket_ = {.issuer = *issuer, .number = *number};
}

Priority Facts::priority(bool trusted) const {
  const Priority claimed = stated_priority_.value_or(relayed_priority_.value_or(Priority::normal));
  return trusted ? claimed : std::min(claimed, Priority::normal);
}

Values::Values(Duration left, std::uint8_t retries, Priority priority, const std::optional<Ticket>& ticket)
    : size_{static_cast<std::uint8_t>(member_key.size())} {
  std::ranges::copy(member_key, member_.begin());
  retries_ = append('r', retries, 10);
  member_[member_key.size()] = '=';
  if (left != forever) {
    // Rounded up, so that this hop gives up before the one below does, and knows why.
    const auto count = static_cast<std::uint64_t>(std::chrono::ceil<std::chrono::milliseconds>(left).count());
    timeout_ = append('t', std::min(count, most_milliseconds), 10);
  }
  if (priority != Priority::normal) {
    append('p', std::to_underlying(priority), 10);
    priority_ = name_of(priority);
  }
  if (ticket) {
    append('s', ticket->issuer, 16);
    append('k', ticket->number, 16);
  }
}

Values::Span Values::append(char tag, std::uint64_t number, int base) {
  member_[size_++] = '.';
  member_[size_++] = tag;
  const std::uint8_t start = size_;
  size_ = static_cast<std::uint8_t>(std::to_chars(&member_[start], member_.end(), number, base).ptr -
                                    member_.data());
  return {.start = start, .size = static_cast<std::uint8_t>(size_ - start)};
}

std::string_view Values::baggage(std::string_view others, std::string& storage) const {
  const std::string_view ours = part({.size = size_});
  return others.empty() ? ours : storage.assign(ours).append(",").append(others);
}

}  // namespace ballast::context
