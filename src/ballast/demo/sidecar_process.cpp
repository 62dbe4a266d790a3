#include "ballast/demo/sidecar_process.hpp"

#include <cerrno>
#include <chrono>
#include <csignal>
#include <fstream>
#include <sstream>
#include <system_error>
#include <thread>

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "ballast/demo/loopback.hpp"

namespace ballast::demo {
namespace {

using namespace std::chrono_literals;

constexpr auto longest_start = 20s;

net::Descriptor nameless_file(std::string_view content) {
  net::Descriptor file{::memfd_create("ballast-demo", MFD_CLOEXEC)};
  if (!file || ::pwrite(file.number(), content.data(), content.size(), 0) != std::ssize(content)) {
    throw std::system_error{errno, std::generic_category(), "cannot make a temporary file"};
  }
  return file;
}

pid_t start(const std::string& path, const net::Descriptor& input, const net::Descriptor& log) {
  const pid_t parent = ::getpid();
  const pid_t child = ::fork();
  if (child < 0) throw std::system_error{errno, std::generic_category(), "cannot start the sidecar"};
  if (child > 0) return child;

  // The parent may have died before the request took effect.
  if (::prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && ::getppid() == parent) {
    ::setsid();  // so that Ctrl-C reaches only the demo, which would otherwise find its sidecar dead
    ::dup2(input.number(), STDIN_FILENO);
    ::dup2(log.number(), STDOUT_FILENO);
    ::dup2(log.number(), STDERR_FILENO);
    ::execl("/proc/self/exe", "ballast", "run", path.c_str(), nullptr);
  }
  ::_exit(1);
}

}  // namespace

SidecarProcess::SidecarProcess(const std::string& path, std::string_view input)
    : log_{nameless_file("")}, child_{start(path, nameless_file(input), log_)} {}

SidecarProcess::~SidecarProcess() {
  if (child_ == 0) return;
  ::kill(child_, SIGKILL);  // it holds nothing worth draining
  ::waitpid(child_, nullptr, 0);
}

void SidecarProcess::wait_until_listening(std::uint16_t port) {
  const auto limit = std::chrono::steady_clock::now() + longest_start;
  while (!has_listener(port)) {
    check_alive();
    if (std::chrono::steady_clock::now() > limit) fail("did not start listening");
    std::this_thread::sleep_for(5ms);
  }
}

void SidecarProcess::check_alive() {
  if (::waitpid(child_, nullptr, WNOHANG) == 0) return;
  child_ = 0;
  fail("ended early");
}

void SidecarProcess::fail(std::string_view what) const {
  std::ostringstream log;
  log << std::ifstream{fmt::format("/proc/self/fd/{}", log_.number())}.rdbuf();
  throw std::runtime_error{fmt::format("the demo's sidecar {}. Its log:\n{}", what, log.str())};
}

}  // namespace ballast::demo
