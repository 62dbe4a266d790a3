#include "ballast/process/descendants.hpp"

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>

#include <sys/wait.h>
#include <unistd.h>

namespace ballast::process {
namespace {

std::multimap<pid_t, pid_t> children_by_parent() {
  std::multimap<pid_t, pid_t> children;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator{"/proc", ignored}) {
    const std::string name = entry.path().filename();
    if (name.find_first_not_of("0123456789") != std::string::npos) continue;
    // "ID (NAME) STATE PARENT …", where the name can hold anything. It is empty if the process has just gone.
    std::string stat;
    std::getline(std::ifstream{entry.path() / "stat"}, stat, '\0');
    char state = 0;
    pid_t parent = 0;
    if (std::istringstream{stat.substr(stat.rfind(')') + 1)} >> state >> parent)
      children.emplace(parent, std::stoi(name));
  }
  return children;
}

}  // namespace

void require_proc() {
  std::error_code absent;
  if (std::filesystem::read_symlink("/proc/self", absent) == std::to_string(::getpid())) return;
  throw std::runtime_error{"/proc does not show this process, so the command could not be stopped; mount it"};
}

std::vector<pid_t> descendants(std::span<const pid_t> spared) {
  // Having no child at all is the usual case, and needs no walk through /proc.
  if (siginfo_t any{}; ::waitid(P_ALL, 0, &any, WEXITED | WNOHANG | WNOWAIT) != 0) return {};
  std::multimap<pid_t, pid_t> children = children_by_parent();
  std::vector<pid_t> found{::getpid()};
  for (std::size_t next = 0; next < found.size(); ++next) {
    while (const auto child = children.extract(found[next])) {
      if (std::ranges::count(spared, child.mapped()) == 0) found.push_back(child.mapped());
    }
  }
  found.erase(found.begin());
  return found;
}

std::size_t signal_descendants(int signal, std::span<const pid_t> spared) {
  const std::vector<pid_t> found = descendants(spared);
  for (const pid_t process : found) ::kill(process, signal);
  return found.size();
}

}  // namespace ballast::process
