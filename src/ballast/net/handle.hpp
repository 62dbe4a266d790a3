#pragma once

#include <memory>
#include <system_error>

#include <uv.h>

namespace ballast::net {

/// Throws if `status`, the result of a libuv function, is an error.
inline void check(int status, const char* doing) {
  if (status < 0) throw std::system_error{-status, std::generic_category(), doing};
}

struct CloseHandle {
  /// libuv stops the handle at once, but needs its memory until the next turn of the loop.
  template <class Native>
  void operator()(Native* handle) const {
    uv_close(reinterpret_cast<uv_handle_t*>(handle),
             [](uv_handle_t* closed) { delete reinterpret_cast<Native*>(closed); });
  }
};

template <class Native>
using Handle = std::unique_ptr<Native, CloseHandle>;

/// A libuv handle, set up by `init`, whose callbacks find `owner` in its `data`.
template <class Native, class... Arguments>
Handle<Native> make_handle(int (*init)(uv_loop_t*, Native*, Arguments...), uv_loop_t* loop, void* owner,
                           std::type_identity_t<Arguments>... arguments) {
  auto handle = std::make_unique<Native>();
  check(init(loop, handle.get(), arguments...), "watching for events");
  handle->data = owner;
  return Handle<Native>{handle.release()};
}

}  // namespace ballast::net
