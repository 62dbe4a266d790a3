#include "ballast/once/keys.hpp"

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <utility>

#include "ballast/durable/keys/claim.hpp"
#include "ballast/library/time/sleeper.hpp"
#include "ballast/once/savepoint.hpp"

namespace ballast {
namespace {

using detail::Fate;
using detail::Ran;
using detail::Ruling;
using durable::Verdict;
using std::chrono::steady_clock;

constexpr std::string_view error_line = "error";
/// Well below what a database takes in one value, since a result that it refused would be tried for ever.
constexpr std::size_t largest_result = std::size_t{64} << 20U;
constexpr Duration first_pause = std::chrono::milliseconds{5};
constexpr Duration longest_pause = std::chrono::milliseconds{200};

Ran replay_of(durable::Message first) {
  // Only a key that an operator has settled has a status.
  return {.is_error = first.line == error_line || first.status >= 400,
          .bytes = first.body_lost ? std::nullopt : std::optional{std::move(first.body)}};
}

/// One use of a key.
class KeyedCall {
 public:
  KeyedCall(const KeySettings& settings, const Key& key, const Fingerprint& request, const detail::Work& work)
      : settings_{settings},
        key_{key},
        work_{work},
        use_{.name = {.service = settings.name, .scope = std::string{key.scope}, .key = std::string{key.key}},
             .fingerprint = {.request = request.digest(), .caller = durable::Digest::of({key.caller})},
             .summary = std::string{key.summary},
             .rules = {.ttl = settings.ttl, .run_limit = settings.run_limit, .archive = settings.archive}} {}

  [[nodiscard]] Ruling in(durable::Store& store) {
    if (has_bad_key()) return refusal(OnceReason::bad_key);
    use_.rules.rerun = settings_.on_unknown == OnUnknown::rerun;
    durable::Answer<durable::Claimed> claimed = claim(store);
    if (!claimed) return run_unguarded(claimed.error());
    if (settings_.in_progress == InProgress::wait) wait_out(store, claimed);
    // The key is known to be in use, so nothing may run unguarded now.
    if (!claimed) return unavailable(claimed.error().message);
    if (claimed->finding.verdict != Verdict::claimed) return ruling_on(std::move(claimed->finding));
    return run_claimed(claimed->claim, claimed->finding.is_rerun);
  }

  /// The database makes a second claim wait for the first one's transaction, so no owner has to be known.
  [[nodiscard]] Ruling in(const Transaction& transaction) const {
    if (has_bad_key()) return refusal(OnceReason::bad_key);
    const auto key = std::make_shared<const durable::KeyRun>(durable::KeyRun{.use = use_});
    detail::Savepoint savepoint{transaction};
    durable::Finding finding = run_step(transaction.connection(), durable::ClaimKey{.key = key});
    if (finding.verdict != Verdict::claimed) return ruling_on(std::move(finding));

    Run run{use_, false};
    Ran ran = work_(run);
    if (ran.fate == Fate::free) return {};
    if (ran.fate == Fate::keep) {
      run_step(transaction.connection(),
               durable::CompleteKey{.key = key, .reply = message_of(std::move(ran)).encode()});
    }
    savepoint.keep();
    return {};
  }

 private:
  [[nodiscard]] bool has_bad_key() const {
    return key_.key.empty() || key_.key.size() > durable::longest_key;
  }

  [[nodiscard]] durable::Answer<durable::Claimed> claim(durable::Store& store) const {
    return durable::await<durable::Claimed>(
        [&](auto on_answer) { durable::claim_key(store, use_, std::move(on_answer)); });
  }

  void wait_out(durable::Store& store, durable::Answer<durable::Claimed>& claimed) const {
    const Instant until = std::min(key_.deadline, after(steady_clock::now(), settings_.run_limit));
    detail::Sleeper sleeper;
    for (Duration pause = first_pause; claimed && claimed->finding.verdict == Verdict::in_progress;
         pause = std::min(pause * 2, longest_pause)) {
      sleeper.sleep(std::min(until, after(steady_clock::now(), pause)), key_.stop);
      if (key_.stop.stop_requested() || steady_clock::now() >= until) return;
      claimed = claim(store);
    }
  }

  [[nodiscard]] Ruling run_claimed(durable::Claim& claim, bool is_rerun) const {
    if (!claim.start(steady_clock::now())) {
      give_up(claim, Executed::no);
      return unavailable("this process was held up for so long that its claim may have been given away");
    }
    Run run{use_, is_rerun};
    Ran ran;
    try {
      ran = work_(run);
    } catch (...) {
      give_up(claim, run.executed());
      throw;
    }
    if (ran.fate == Fate::keep) return complete(claim, message_of(std::move(ran)));
    give_up(claim, ran.fate == Fate::free ? Executed::no : Executed::maybe);
    return {};
  }

  [[nodiscard]] Ruling complete(durable::Claim& claim, const durable::Message& result) const {
    auto earlier = durable::await<std::optional<durable::Message>>(
        [&](auto on_answer) { claim.complete(result, std::move(on_answer)); });
    if (earlier) return *earlier ? Ruling{.replay = replay_of(std::move(**earlier))} : Ruling{};
    // The store goes on trying, so a repeat gets this result or is refused.
    if (settings_.on_store_failure == OnStoreFailure::open) return {.unguarded = true};
    return unavailable("it has run, and its result is not stored yet: " + earlier.error().message);
  }

  /// Waits, so that a repeat on this thread does not find the key still in progress.
  static void give_up(durable::Claim& claim, Executed executed) {
    std::ignore = durable::await<std::monostate>(
        [&](auto on_answer) { claim.give_up(executed == Executed::maybe, std::move(on_answer)); });
  }

  [[nodiscard]] Ruling run_unguarded(const durable::Failure& failure) const {
    if (settings_.on_store_failure == OnStoreFailure::closed) return unavailable(failure.message);
    settings_.record_unguarded({.key = key_, .store_failure = failure.message});
    Run run{use_, false};
    work_(run);
    return {.unguarded = true};
  }

  [[nodiscard]] durable::Message message_of(Ran ran) const {
    const bool fits = ran.bytes && ran.bytes->size() <= settings_.max_result;
    return {.line = std::string{ran.is_error ? error_line : ""},
            .body = fits ? std::move(*ran.bytes) : "",
            .body_lost = !fits};
  }

  [[nodiscard]] Ruling ruling_on(durable::Finding finding) const {
    switch (finding.verdict) {
      case Verdict::replay: return {.replay = replay_of(std::move(finding.reply))};
      case Verdict::unknown: return refusal(OnceReason::outcome_unknown);
      case Verdict::mismatch: return refusal(OnceReason::key_mismatch);
      case Verdict::other_caller: return refusal(OnceReason::key_other_caller);
      default: return refusal(OnceReason::key_in_progress);
    }
  }

  [[nodiscard]] Ruling unavailable(std::string words) const {
    return refusal(OnceReason::store_unavailable, Cause::returned(std::move(words)));
  }

  [[nodiscard]] Ruling refusal(OnceReason reason, Cause cause = {}) const {
    return {.refusal = OnceError{.reason = reason, .name = settings_.name, .cause = std::move(cause)}};
  }

  const KeySettings& settings_;
  const Key& key_;
  const detail::Work& work_;
  durable::KeyUse use_;
};

}  // namespace

Keys::Keys(KeySettings settings) : settings_{std::move(settings)} {
  if (settings_.name.empty()) throw std::invalid_argument{"keys need a name"};
  const auto require = [&](bool holds, const char* flaw) {
    if (!holds) throw std::invalid_argument{settings_.name + ": " + flaw};
  };
  require(sql::in_milliseconds(settings_.ttl) > 0, "ttl must be at least 1ms");
  require(sql::in_milliseconds(settings_.run_limit) > 0, "run_limit must be at least 1ms");
  require(settings_.archive >= Duration::zero(), "archive must not be negative");
  require(settings_.max_result <= largest_result, "max_result must be at most 64 MiB");
  require((settings_.on_store_failure == OnStoreFailure::open) == (settings_.record_unguarded != nullptr),
          "set both of OnStoreFailure::open and record_unguarded, or neither");
}

Ruling Keys::use(const Store& store, const Key& key, const Fingerprint& request,
                 const detail::Work& work) const {
  return KeyedCall{settings_, key, request, work}.in(store.state());
}

Ruling Keys::use(const Transaction& transaction, const Key& key, const Fingerprint& request,
                 const detail::Work& work) const {
  return KeyedCall{settings_, key, request, work}.in(transaction);
}

}  // namespace ballast
