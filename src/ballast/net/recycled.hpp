#pragma once

#include <array>
#include <cstddef>
#include <memory>

namespace ballast::net {

/// Keeps up to `T::spares` discarded objects for the thread's next use, so that steady traffic allocates
/// nothing and works in memory that is still in the cache. `T::clear()` prepares one for that.
template <class T>
class Recycler {
 public:
  [[nodiscard]] static std::unique_ptr<T, Recycler> take() {
    Shelf& own = shelf();
    return std::unique_ptr<T, Recycler>{own.count > 0 ? own.objects[--own.count].release() : new T};
  }

  void operator()(T* discarded) const {
    std::unique_ptr<T> object{discarded};
    Shelf& own = shelf();
    if (own.count == T::spares) return;
    object->clear();
    own.objects[own.count++] = std::move(object);
  }

 private:
  struct Shelf {
    std::size_t count = 0;
    std::array<std::unique_ptr<T>, T::spares> objects;
  };

  static Shelf& shelf() {
    thread_local Shelf own;
    return own;
  }
};

template <class T>
using Recycled = std::unique_ptr<T, Recycler<T>>;

}  // namespace ballast::net
