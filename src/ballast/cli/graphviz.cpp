#include "ballast/cli/graphviz.hpp"

#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <system_error>
#include <thread>

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace ballast::cli {
namespace {

constexpr std::chrono::seconds longest_layout{60};

pid_t start_dot(int input, std::string format, std::string output) {
  std::string program = "dot";
  const std::array<char*, 4> arguments{program.data(), format.insert(0, "-T").data(),
                                       output.insert(0, "-o").data(), nullptr};
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  pid_t process = 0;
  const int error = ::posix_spawnp(&process, program.c_str(), &actions, nullptr, arguments.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return process;
  throw std::runtime_error{"cannot run `dot`: " + std::generic_category().message(error) +
                           "; install Graphviz (`apt-get install graphviz`), or take the graph from --dot"};
}

bool succeeds_in_time(pid_t process) {
  const auto deadline = std::chrono::steady_clock::now() + longest_layout;
  int status = 0;
  while (::waitpid(process, &status, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() > deadline) {
      ::kill(process, SIGKILL);
      throw std::runtime_error{
          "`dot` found no layout within a minute; draw fewer files, or lay out --dot with `sfdp`"};
    }
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  }
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

}  // namespace

config::Parsed<std::string> picture_format(const std::string& path) {
  const std::string extension = config::lower_case(std::filesystem::path{path}.extension().string());
  if (extension == ".svg" || extension == ".png" || extension == ".pdf") return extension.substr(1);
  return std::unexpected{"--picture cannot be " + config::shown(path) +
                         ": name a file that ends in .svg, .png or .pdf"};
}

void draw(std::string_view graph, const std::string& format, const std::string& path) {
  const auto close = [](std::FILE* file) { static_cast<void>(std::fclose(file)); };
  const std::unique_ptr<std::FILE, decltype(close)> input{std::tmpfile(), close};
  if (!input || std::fwrite(graph.data(), 1, graph.size(), input.get()) != graph.size() ||
      std::fseek(input.get(), 0, SEEK_SET) != 0) {
    throw std::system_error{errno, std::generic_category(), "cannot write a temporary file"};
  }
  if (!succeeds_in_time(start_dot(::fileno(input.get()), format, path)))
    throw std::runtime_error{"`dot` could not draw " + config::shown(path)};
}

}  // namespace ballast::cli
