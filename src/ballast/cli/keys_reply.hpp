#pragma once

#include <optional>

#include "ballast/cli/keys.hpp"
#include "ballast/config/text.hpp"
#include "ballast/durable/message.hpp"

namespace ballast::cli {

/// The reply that an operator has spelt out, or none if the key is to be freed.
[[nodiscard]] config::Parsed<std::optional<durable::Message>> reply_for(
    const KeysOptions::Settlement& options);

}  // namespace ballast::cli
