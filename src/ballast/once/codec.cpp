#include "ballast/once/codec.hpp"

#include <algorithm>
#include <cstdint>

#include "ballast/durable/message.hpp"

namespace ballast {

std::string Codec<Error>::encode(const Error& error) {
  return durable::Message{
      .line = std::string{name_of(error.reason)},
      .fields = {{"policy", error.policy}, {"attempts", Codec<std::uint32_t>::encode(error.attempts)}},
      .body = error.cause.message()}
      .encode();
}

Error Codec<Error>::decode(std::string_view bytes) {
  const auto stored = durable::Message::decode(bytes);
  const auto* const name = std::ranges::find(reason_names, stored.line);
  return {.reason =
              name == reason_names.end() ? Reason::failed : static_cast<Reason>(name - reason_names.begin()),
          .attempts = Codec<std::uint32_t>::decode(stored.fields.at(1).second),
          .policy = stored.fields.at(0).second,
          .cause = Cause::returned(stored.body)};
}

}  // namespace ballast
