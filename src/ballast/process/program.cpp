#include "ballast/process/program.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

namespace ballast::process {

int Ending::shell_status() const {
  if (error != 0) return error == ENOENT ? exit_not_found : exit_cannot_run;
  return signal != 0 ? exit_by_signal + signal : status;
}

std::string Ending::description() const {
  if (error != 0) return "could not be run: " + std::generic_category().message(error);
  if (signal == 0) return "exited with status " + std::to_string(status);
  const char* const name = ::sigabbrev_np(signal);
  return "was ended by " + (name != nullptr ? "SIG" + std::string{name} : "signal " + std::to_string(signal));
}

std::vector<char*> as_arguments(std::vector<std::string>& texts) {
  std::vector<char*> arguments(texts.size() + 1);
  std::ranges::transform(texts, arguments.begin(), [](std::string& text) { return text.data(); });
  return arguments;
}

}  // namespace ballast::process
