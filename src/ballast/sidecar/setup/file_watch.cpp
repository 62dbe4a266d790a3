#include "ballast/sidecar/setup/file_watch.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

namespace ballast::sidecar {
namespace {

constexpr Duration stat_every = std::chrono::milliseconds{500};

std::string state_of(const std::vector<std::string>& paths) {
  std::string state;
  for (const std::string& path : paths) {
    struct stat file{};
    if (::stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) file = {};
    state += fmt::format("{} {} {} {}.{};", file.st_dev, file.st_ino, file.st_size, file.st_ctim.tv_sec,
                         file.st_ctim.tv_nsec);
  }
  return state;
}

}  // namespace

FileWatch::FileWatch(net::Loop& loop, net::Watcher& on_change)
    : loop_{loop}, on_change_{on_change}, timer_{loop, *this} {
  timer_.set(after(loop.now(), stat_every));
}

void FileWatch::watch(std::vector<std::string> paths) {
  paths_ = std::move(paths);
  seen_ = state_of(paths_);
}

void FileWatch::add(const std::vector<std::string>& paths) {
  paths_.insert(paths_.end(), paths.begin(), paths.end());
  seen_ += state_of(paths);
}

void FileWatch::wake() {
  timer_.set(after(loop_.now(), stat_every));
  const std::string before = std::exchange(latest_, state_of(paths_));
  if (latest_ == before && latest_ != seen_) on_change_.wake();
}

}  // namespace ballast::sidecar
