#include "ballast/cli/text_file.hpp"

#include <array>
#include <cerrno>
#include <fstream>
#include <iostream>
#include <system_error>

#include <iconv.h>

namespace ballast::cli {
namespace {

std::expected<std::string, std::string> from_utf16(std::string& wide) {
  std::string text(wide.size() * 3 / 2, '\0');
  char* in = wide.data();
  char* out = text.data();
  std::size_t in_left = wide.size();
  std::size_t out_left = text.size();
  if (iconv_t converter = iconv_open("UTF-8", "UTF-16"); reinterpret_cast<std::intptr_t>(converter) != -1) {
    iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
  }
  if (in_left > 0) return std::unexpected{"cannot be read as UTF-16; save it as UTF-8"};
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

std::expected<std::string, std::string> read_text(const std::string& path, std::size_t most_bytes) {
  std::ifstream file;
  if (path != "-") file.open(path, std::ios::binary);
  std::istream& stream = path == "-" ? std::cin : file;
  std::string text;
  for (std::array<char, std::size_t{64} * 1024> block{}; stream && text.size() <= most_bytes;) {
    stream.read(block.data(), block.size());
    text.append(block.data(), static_cast<std::size_t>(stream.gcount()));
  }
  if (text.size() > most_bytes)
    return std::unexpected{"is larger than " + std::to_string(most_bytes >> 20U) + " MiB; give a part of it"};
  if (!stream.eof()) return std::unexpected{"cannot be read: " + std::generic_category().message(errno)};
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) return from_utf16(text);
  return text;
}

}  // namespace ballast::cli
