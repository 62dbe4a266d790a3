#include "ballast/core/gossip/message.hpp"

#include <algorithm>
#include <concepts>

// A datagram is a version, the fields of a message in their order, and a tag over all of that. Numbers have
// their lowest byte first. A byte before each text, and before the digests, gives the length. The news runs
// to the end.

namespace ballast::gossip {
namespace wire {
namespace {

constexpr std::string_view version = "Bg1";

// Each layout is written once, and walked by a writer, a reader or a ruler.

void lay_out_member(auto& walker, auto& member) {
  walker.text(member.name);
  walker.number(member.boot);
  walker.number(member.incarnation);
  walker.choice(member.state, State::left);
  walker.text(member.offer.service);
  walker.text(member.offer.endpoint);
  walker.text(member.offer.zone);
  walker.choice(member.offer.ready, true);
}

void lay_out_head(auto& walker, auto& message) {
  walker.choice(message.errand.kind, Kind::deny);
  walker.text(message.errand.subject);
  walker.choice(message.intent, Kind::deny);
  lay_out_member(walker, message.sender);
  walker.number(message.time);
  walker.number(message.echo.boot);
  walker.number(message.echo.time);
  walker.length(message.digests);
  for (auto& digest : message.digests) walker.number(digest);
}

/// Its `Sink` takes bytes as a string does.
template <class Sink>
struct Writer {
  void number(std::unsigned_integral auto value) {
    for (std::size_t i = 0; i < sizeof value; ++i) sink += static_cast<char>(value >> (8 * i));
  }
  void choice(auto value, auto /*last*/) { number(static_cast<std::uint8_t>(value)); }
  void length(const auto& items) { number(static_cast<std::uint8_t>(items.size())); }
  void text(std::string_view value) {
    length(value);
    sink += value;
  }

  Sink sink{};
};

struct Ruler {
  void operator+=(char /*byte*/) { ++size; }
  void operator+=(std::string_view bytes) { size += bytes.size(); }

  std::size_t size = 0;
};

/// After a fault it reads zeros, so that only the end needs a check.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_{bytes} {}

  template <std::unsigned_integral Number>
  void number(Number& value) {
    std::uint64_t sum = 0;
    for (unsigned shift = 0; const char byte : take(sizeof value))
      sum |= std::uint64_t{static_cast<unsigned char>(byte)} << std::exchange(shift, shift + 8);
    value = static_cast<Number>(sum);
  }
  template <class Choice>
  void choice(Choice& value, Choice last) {
    const std::uint8_t index = byte();
    is_sound_ &= index <= static_cast<std::uint8_t>(last);
    if (is_sound_) value = static_cast<Choice>(index);
  }
  void length(auto& items) { items.resize(byte()); }
  void text(std::string& value) { value = take(byte()); }

  std::vector<Member> remaining_members() {
    std::vector<Member> members;
    while (is_sound_ && !rest_.empty()) lay_out_member(*this, members.emplace_back());
    return members;
  }
  [[nodiscard]] bool is_sound() const { return is_sound_; }

 private:
  std::uint8_t byte() {
    std::uint8_t value = 0;
    number(value);
    return value;
  }
  std::string_view take(std::size_t size) {
    is_sound_ &= size <= rest_.size();
    return is_sound_ ? std::exchange(rest_, rest_.substr(size)).substr(0, size) : std::string_view{};
  }

  std::string_view rest_;
  bool is_sound_ = true;
};

template <class Sink>
Sink written(const Message& message) {
  Writer<Sink> writer;
  writer.sink += version;
  lay_out_head(writer, message);
  for (const Member& member : message.news) lay_out_member(writer, member);
  return std::move(writer.sink);
}

bool is_within_limits(const Member& member) {
  return !member.name.empty() && member.name.size() <= longest_name && member.offer.size() <= longest_offer;
}

}  // namespace
}  // namespace wire

std::size_t size_of(const Member& member) {
  wire::Writer<wire::Ruler> writer;
  wire::lay_out_member(writer, member);
  return writer.sink.size;
}

std::size_t size_of(const Message& message) {
  return wire::written<wire::Ruler>(message).size + sizeof(Seal::Tag);
}

std::string seal_message(const Message& message, const Seal& seal) {
  auto datagram = wire::written<std::string>(message);
  const Seal::Tag tag = seal.tag_for(datagram);
  datagram.append(tag.data(), tag.size());
  return datagram;
}

std::expected<Message, Drop> open_message(std::string_view datagram, const Seal& seal) {
  Seal::Tag tag{};
  if (!datagram.starts_with(wire::version) || datagram.size() < wire::version.size() + tag.size() ||
      datagram.size() > largest_datagram) {
    return std::unexpected{Drop::malformed};
  }
  const std::string_view sealed = datagram.substr(0, datagram.size() - tag.size());
  datagram.copy(tag.data(), tag.size(), sealed.size());
  if (!seal.accepts(sealed, tag)) return std::unexpected{Drop::forged};

  wire::Reader reader{sealed.substr(wire::version.size())};
  Message message;
  wire::lay_out_head(reader, message);
  message.news = reader.remaining_members();
  if (!reader.is_sound() || !wire::is_within_limits(message.sender) ||
      message.errand.subject.size() > longest_name ||
      !std::ranges::all_of(message.news, wire::is_within_limits)) {
    return std::unexpected{Drop::malformed};
  }
  return message;
}

std::string pack_members(std::span<const Member> members) {
  wire::Writer<std::string> writer{std::string{wire::version}};
  for (const Member& member : members) wire::lay_out_member(writer, member);
  return std::move(writer.sink);
}

std::optional<std::vector<Member>> unpack_members(std::string_view bytes) {
  if (!bytes.starts_with(wire::version)) return std::nullopt;
  wire::Reader reader{bytes.substr(wire::version.size())};
  std::vector<Member> members = reader.remaining_members();
  return reader.is_sound() ? std::optional{std::move(members)} : std::nullopt;
}

}  // namespace ballast::gossip
