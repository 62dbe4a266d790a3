#include "ballast/sql/writer_lock.hpp"

#include <cerrno>
#include <system_error>
#include <thread>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ballast/sql/connection.hpp"

namespace ballast::sql {

WriterLock::WriterLock(const std::string& database, Duration patience) : patience_{patience} {
  // Whoever may use the database may use its lock, whichever of them comes first.
  struct stat owner{};
  ::stat(database.c_str(), &owner);
  const std::string path = database + "-lock";
  descriptor_ = ::open(path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, owner.st_mode & 0666U);
  if (descriptor_ < 0)
    throw Error{Error::Kind::unusable, "cannot open " + path + ": " + std::generic_category().message(errno)};
  std::ignore = ::fchown(descriptor_, owner.st_uid, owner.st_gid);
}

WriterLock::~WriterLock() { ::close(descriptor_); }

void WriterLock::lock() {
  using namespace std::chrono_literals;
  const Instant began = std::chrono::steady_clock::now();
  // A blocking flock has no timeout, and the holder may have been stopped.
  while (::flock(descriptor_, LOCK_EX | LOCK_NB) != 0) {
    const Duration waited = std::chrono::steady_clock::now() - began;
    if (waited >= patience_) throw Error{Error::Kind::failed, "another process keeps the database locked"};
    std::this_thread::sleep_for(waited < 100ms ? 100us : 1ms);
  }
}

void WriterLock::unlock() const noexcept { ::flock(descriptor_, LOCK_UN); }

}  // namespace ballast::sql
