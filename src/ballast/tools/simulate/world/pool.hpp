#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#include "ballast/core/pinned.hpp"

namespace ballast::tools::simulate {

/// Owns objects that end themselves. It uses their places again, so its memory is that of the most that were
/// alive at once.
template <class T>
class Pool : Pinned {
 public:
  Pool() = default;
  ~Pool() {
    for_each([](T& object) { std::destroy_at(&object); });
  }

  template <class... Arguments>
  T& make(Arguments&&... arguments) {
    if (vacant_.empty()) vacant_.push_back(&places_.emplace_back());
    Place& place = *vacant_.back();
    T* const object = new (place.bytes.data()) T{std::forward<Arguments>(arguments)...};
    vacant_.pop_back();
    place.is_taken = true;
    ++size_;
    return *object;
  }

  void end(T& object) {
    auto* const place = reinterpret_cast<Place*>(&object);
    std::destroy_at(&object);
    place->is_taken = false;
    --size_;
    vacant_.push_back(place);
  }

  [[nodiscard]] std::size_t size() const { return size_; }

  /// `visit` may end objects, but not make any.
  template <class Visit>
  void for_each(Visit visit) {
    for (Place& place : places_) {
      if (place.is_taken) visit(*std::launder(reinterpret_cast<T*>(place.bytes.data())));
    }
  }

 private:
  struct Place {
    alignas(T) std::array<std::byte, sizeof(T)> bytes;
    bool is_taken;
  };

  std::deque<Place> places_;
  std::vector<Place*> vacant_;
  std::size_t size_ = 0;
};

}  // namespace ballast::tools::simulate
