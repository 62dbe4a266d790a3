#include "ballast/sidecar/hops/tickets.hpp"

namespace ballast::sidecar {
namespace {

constexpr std::uint64_t index_mask = (std::uint64_t{1} << 24U) - 1;
constexpr std::size_t most_abandoned = 65'536;
/// After this, work that still runs is taken for background work.
constexpr Duration binds_after_abandonment = std::chrono::minutes{5};

}  // namespace

Tickets::Stub Tickets::issue(Instant deadline) {
  const std::scoped_lock lock{mutex_};
  if (free_.empty()) {
    free_.push_back(static_cast<std::uint32_t>(entries_.size()));
    entries_.emplace_back();
  }
  const std::uint32_t index = free_.back();
  free_.pop_back();
  entries_[index] = {.number = (random_.bits() & ~index_mask) | (index_mask + 1) | index,
                     .deadline = deadline};
  return {*this, entries_[index].number};
}

std::optional<Instant> Tickets::deadline_of(const context::Ticket& ticket, Instant now) {
  const std::scoped_lock lock{mutex_};
  const Entry* entry = find(ticket.number);
  if (entry == nullptr || (entry->abandoned && now >= after(entry->deadline, binds_after_abandonment))) {
    return std::nullopt;
  }
  return entry->deadline;
}

void Tickets::abandon(std::uint64_t number) {
  const std::scoped_lock lock{mutex_};
  entries_[number & index_mask].abandoned = true;
  abandoned_.push_back(number);
  if (abandoned_.size() <= most_abandoned) return;
  retire(abandoned_.front());
  abandoned_.pop_front();
}

Tickets::Entry* Tickets::find(std::uint64_t number) {
  const std::size_t index = number & index_mask;
  return number != 0 && index < entries_.size() && entries_[index].number == number ? &entries_[index]
                                                                                    : nullptr;
}

void Tickets::retire(std::uint64_t number) {
  entries_[number & index_mask] = {};
  free_.push_back(static_cast<std::uint32_t>(number & index_mask));
}

std::optional<context::Ticket> Tickets::Stub::ticket() const {
  if (!tickets_) return std::nullopt;
  return context::Ticket{.issuer = tickets_->issuer_, .number = tickets_.get_deleter().number};
}

void Tickets::Stub::move_deadline(Instant deadline) {
  if (!tickets_) return;
  const std::scoped_lock lock{tickets_->mutex_};
  tickets_->entries_[tickets_.get_deleter().number & index_mask].deadline = deadline;
}

void Tickets::Stub::answered() {
  const std::uint64_t number = tickets_.get_deleter().number;
  if (Tickets* tickets = tickets_.release()) {
    const std::scoped_lock lock{tickets->mutex_};
    tickets->retire(number);
  }
}

}  // namespace ballast::sidecar
