#include "ballast/sidecar/worker.hpp"

namespace ballast::sidecar {

Worker::Worker(const http::Patience& patience, Journal* journal, bool delivers)
    : workplace_{.loop = loop_, .orphans = orphans_, .journal = journal},
      delivers_{delivers},
      server_{std::in_place, loop_, patience},
      timer_{loop_, *this} {
  thread_ = std::jthread{[this] {
    loop_.run();
    server_.reset();
    entrances_.clear();
    retiring_.clear();
    for (Shift& shift : shifts_) shift.cut_deliveries();
    orphans_.clear();
    shifts_.clear();
  }};
}

Worker::~Worker() {
  loop_.post([this] { loop_.stop(); });
}

void Worker::apply(std::shared_ptr<const Generation> generation) {
  Shift* const earlier = shifts_.empty() ? nullptr : &shifts_.back();
  Shift& shift = shifts_.emplace_back(workplace_, std::move(generation), earlier);
  if (earlier != nullptr) earlier->stop_delivering();
  if (delivers_) shift.deliver();

  const Doors& doors = shift.generation().plan->doors;
  for (auto entrance = entrances_.begin(); entrance != entrances_.end();) {
    const auto one = entrance++;
    const auto door = doors.find(one->first);
    if (door == doors.end() || !door->second.admits_as(one->second->door())) retire(one);
  }
  for (const auto& [address, door] : doors) {
    std::unique_ptr<Entrance>& entrance = entrances_[address];
    if (!entrance) entrance = std::make_unique<Entrance>();
    entrance->lead_to(shift, door);
  }
  wake();
}

void Worker::adopt(net::Descriptor connection, std::string_view door) {
  if (const auto entrance = entrances_.find(door); entrance != entrances_.end())
    server_->adopt(std::move(connection), *entrance->second, entrance->second->door().tls);
}

void Worker::close(const std::vector<std::string>& doors, std::function<void()> on_closed) {
  for (const std::string& door : doors) {
    if (const auto entrance = entrances_.find(door); entrance != entrances_.end()) retire(entrance);
  }
  on_closed_ = std::move(on_closed);
  wake();
}

void Worker::drain(std::function<void()> on_empty) {
  while (!entrances_.empty()) retire(entrances_.begin());
  shifts_.back().stop_delivering();
  on_empty_ = std::move(on_empty);
  wake();
}

void Worker::retire(Entrances::iterator entrance) {
  const auto place = retiring_.insert(retiring_.end(), std::move(entrance->second));
  entrances_.erase(entrance);
  server_->drain(**place, [this, place] { retiring_.erase(place); });
}

/// Requests do not pay to announce their ends, so these are looked for, while there is a reason to.
void Worker::wake() {
  using namespace std::chrono_literals;
  shifts_.remove_if(
      [current = &shifts_.back()](const Shift& shift) { return &shift != current && !shift.is_in_use(); });
  if (on_closed_ && retiring_.empty() && orphans_.empty()) std::exchange(on_closed_, {})();
  if (on_empty_ && shifts_.size() == 1 && !shifts_.back().is_in_use()) std::exchange(on_empty_, {})();
  if (on_closed_ || on_empty_) return timer_.set(after(loop_.now(), 5ms));
  if (shifts_.size() > 1) timer_.set(after(loop_.now(), 200ms));
}

}  // namespace ballast::sidecar
