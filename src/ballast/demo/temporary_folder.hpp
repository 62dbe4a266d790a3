#pragma once

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

#include "ballast/core/pinned.hpp"

namespace ballast::demo {

/// Is removed with all that it holds. Whoever has a file in it open can go on using that.
class TemporaryFolder : Pinned {
 public:
  TemporaryFolder()
      : path_{std::filesystem::absolute(std::filesystem::temp_directory_path() / "ballast-demo-XXXXXX")} {
    if (::mkdtemp(path_.data()) == nullptr) {
      throw std::system_error{errno, std::generic_category(), "cannot make a temporary folder"};
    }
  }

  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] std::filesystem::path path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace ballast::demo
