#include "ballast/once/store.hpp"

#include <utility>

#include "ballast/durable/store.hpp"
#include "ballast/durable/sweeper.hpp"

namespace ballast {

Store::Store(std::string location, StoreOptions options) {
  auto on_change = [tell = std::move(options.on_change)](const durable::Failure* failure) {
    if (tell) tell(failure ? std::optional{failure->message} : std::nullopt);
  };
  state_ = std::make_shared<durable::Store>(
      std::move(location),
      durable::Store::Options{.on_change = std::move(on_change), .patience = options.timeout});
  durable::keep_swept(*state_);
}

std::optional<std::string> Store::failure() const {
  const std::optional<durable::Failure> failure = state_->status().failure;
  return failure ? std::optional{failure->message} : std::nullopt;
}

}  // namespace ballast
