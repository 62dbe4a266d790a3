#include "ballast/durable/keys/claim.hpp"

namespace ballast::durable {

Claim& Claim::operator=(Claim&& other) noexcept {
  Claim dropped{std::move(other)};
  std::swap(store_, dropped.store_);
  std::swap(run_, dropped.run_);
  std::swap(started_, dropped.started_);
  return *this;
}

void Claim::complete(const Message& reply, OnAnswer<std::optional<Message>> on_answer) {
  store_->insist(CompleteKey{.key = std::move(run_), .reply = reply.encode(), .status = reply.status},
                 std::move(on_answer));
}

void Claim::give_up(bool perhaps_executed, OnAnswer<std::monostate> on_answer) {
  if (run_) {
    store_->insist(GiveUpKey{.key = std::move(run_), .perhaps_executed = perhaps_executed},
                   std::move(on_answer));
  }
}

void claim_key(Store& store, KeyUse use, OnAnswer<Claimed> on_answer) {
  Presence& presence = store.presence();
  SharedRun run = std::make_shared<KeyRun>(
      KeyRun{.use = std::move(use), .owner = presence.owner(), .hold = presence.hold()});
  store.submit(
      ClaimKey{.key = run}, [&store, run, told = std::move(on_answer)](Answer<Finding> found) mutable {
        const bool is_ours = found ? found->verdict == Verdict::claimed : found.error().perhaps_stored;
        Claim claim = is_ours ? Claim{store, std::move(run)} : Claim{};
        if (found) return told(Claimed{.finding = std::move(*found), .claim = std::move(claim)});
        claim.give_up(false, nullptr);
        told(std::unexpected{std::move(found.error())});
      });
}

void find_key(Store& store, KeyUse use, OnAnswer<Finding> on_answer) {
  store.submit(FindKey{.key = std::make_shared<KeyRun>(KeyRun{.use = std::move(use)})}, std::move(on_answer));
}

}  // namespace ballast::durable
