#include "ballast/demo/sidecar_process.hpp"

#include <cerrno>
#include <chrono>
#include <csignal>
#include <fstream>
#include <sstream>
#include <system_error>
#include <thread>

#include <boost/json/serialize.hpp>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

namespace ballast::demo {
namespace {

using namespace std::chrono_literals;

constexpr auto longest_start = 20s;

std::string configuration(std::uint16_t port, std::span<const std::uint16_t> endpoints,
                          std::span<const std::string_view> policy) {
  std::string text = fmt::format(R"(service: demo
admin: off
threads: 1
dependencies:
  inventory:
    listen: {}
    endpoints:
)",
                                 loopback_address(port));
  for (const std::uint16_t endpoint : endpoints)
    text += fmt::format("      - {}\n", loopback_address(endpoint));
  for (const std::string_view line : policy) text += fmt::format("    {}\n", line);
  return text;
}

net::Descriptor nameless_file(std::string_view content) {
  net::Descriptor file{::memfd_create("ballast-demo", MFD_CLOEXEC)};
  if (!file || ::pwrite(file.number(), content.data(), content.size(), 0) != std::ssize(content)) {
    throw std::system_error{errno, std::generic_category(), "cannot make a temporary file"};
  }
  return file;
}

pid_t start(const net::Descriptor& file, const net::Descriptor& log) {
  const pid_t parent = ::getpid();
  const pid_t child = ::fork();
  if (child < 0) throw std::system_error{errno, std::generic_category(), "cannot start the sidecar"};
  if (child > 0) return child;

  // The parent may have died before the request took effect.
  if (::prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && ::getppid() == parent) {
    ::dup2(file.number(), STDIN_FILENO);
    ::dup2(log.number(), STDOUT_FILENO);
    ::dup2(log.number(), STDERR_FILENO);
    ::execl("/proc/self/exe", "ballast", "run", "/proc/self/fd/0", nullptr);
  }
  ::_exit(1);
}

}  // namespace

SidecarProcess::SidecarProcess(std::span<const std::uint16_t> endpoints, const Scene& scene)
    : log_{nameless_file("")} {
  std::string file = configuration(port(), endpoints, scene.policy);
  if (scene.lost_receipts) {
    const std::string store = "sqlite:" + (store_folder_.emplace().path() / "keys.db").string();
    file += "store: " + boost::json::serialize(boost::json::string_view{store}) + "\n";
  }
  child_ = start(nameless_file(file), log_);
}

SidecarProcess::~SidecarProcess() {
  if (child_ == 0) return;
  ::kill(child_, SIGKILL);  // it holds nothing worth draining
  ::waitpid(child_, nullptr, 0);
}

void SidecarProcess::wait_until_listening() {
  const auto limit = std::chrono::steady_clock::now() + longest_start;
  while (!port_.has_listener()) {
    check_alive();
    if (std::chrono::steady_clock::now() > limit) fail("did not start listening");
    std::this_thread::sleep_for(5ms);
  }
  store_folder_.reset();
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
