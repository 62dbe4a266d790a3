#include "ballast/http/field.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace ballast::http {
namespace {

struct Name {
  std::string_view text;
  Known known = Known::other;
};

constexpr auto names = std::to_array<Name>({
    {.text = "connection", .known = Known::connection},
    {.text = "proxy-connection", .known = Known::proxy_connection},
    {.text = "keep-alive", .known = Known::keep_alive},
    {.text = "te", .known = Known::te},
    {.text = "transfer-encoding", .known = Known::transfer_encoding},
    {.text = "upgrade", .known = Known::upgrade},
    {.text = "content-length", .known = Known::content_length},
    {.text = "host", .known = Known::host},
    {.text = "expect", .known = Known::expect},
    {.text = "content-type", .known = Known::content_type},
    {.text = "retry-after", .known = Known::retry_after},
    {.text = "idempotency-key", .known = Known::idempotency_key},
    {.text = "ballast-executed", .known = Known::ballast_executed},
    {.text = "ballast-reason", .known = Known::ballast_reason},
    {.text = "ballast-degraded", .known = Known::ballast_degraded},
    {.text = "ballast-timeout", .known = Known::ballast_timeout},
    {.text = "grpc-timeout", .known = Known::grpc_timeout},
    {.text = "ballast-retries", .known = Known::ballast_retries},
    {.text = "ballast-priority", .known = Known::ballast_priority},
    {.text = "ballast-tie", .known = Known::ballast_tie},
    {.text = "ballast-step", .known = Known::ballast_step},
    {.text = "ballast-fence", .known = Known::ballast_fence},
    {.text = "baggage", .known = Known::baggage},
});

constexpr char lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + 32) : letter;
}

constexpr std::size_t place_count = 256;

constexpr std::size_t place_of(std::string_view name) {
  const auto code = [](char letter) { return static_cast<unsigned char>(letter) | 0x20U; };
  return ((name.size() * 29) + (std::size_t{code(name.front())} * 7) + code(name.back())) % place_count;
}

/// A hash table of positions in `names`. A name whose place is taken gets the next free one.
constexpr auto places = [] {
  std::array<std::uint8_t, place_count> table{};
  table.fill(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    std::size_t place = place_of(names.at(i).text);
    while (table.at(place) != names.size()) place = (place + 1) % place_count;
    table.at(place) = static_cast<std::uint8_t>(i);
  }
  return table;
}();

/// Our names hold only letters and dashes, and no other character of a token equals those but for bit 5.
bool is_spelling_of(std::string_view known, std::string_view token) {
  if (known.size() != token.size()) return false;
  constexpr std::size_t word = sizeof(std::uint64_t);
  if (known.size() < word) return same_token(known, token);
  const auto same_word_at = [&](std::size_t offset) {
    std::uint64_t ours = 0;
    std::uint64_t theirs = 0;
    std::memcpy(&ours, known.data() + offset, word);
    std::memcpy(&theirs, token.data() + offset, word);
    return ours == (theirs | 0x2020202020202020U);
  };
  for (std::size_t offset = 0; offset + word < known.size(); offset += word) {
    if (!same_word_at(offset)) return false;
  }
  return same_word_at(known.size() - word);
}

}  // namespace

Known recognise(std::string_view name) {
  if (name.empty()) return Known::other;
  for (std::size_t place = place_of(name); places[place] != names.size(); place = (place + 1) % place_count) {
    const Name& candidate = names[places[place]];
    if (is_spelling_of(candidate.text, name)) return candidate.known;
  }
  return Known::other;
}

bool same_token(std::string_view one, std::string_view other) {
  return std::ranges::equal(one, other, [](char a, char b) { return a == b || lower(a) == lower(b); });
}

}  // namespace ballast::http
