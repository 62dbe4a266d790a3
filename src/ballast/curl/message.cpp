#include "ballast/curl/message.hpp"

#include <algorithm>

namespace ballast {
namespace {

bool is_visible(char letter) { return letter > ' ' && letter <= '~'; }

bool is_token(std::string_view text) {
  constexpr std::string_view delimiters = R"x("(),/:;<=>?@[\]{})x";
  return !text.empty() && std::ranges::all_of(text, is_visible) &&
         text.find_first_of(delimiters) == std::string_view::npos;
}

bool is_control(unsigned char byte) { return (byte < ' ' && byte != '\t') || byte == 0x7F; }

}  // namespace

// libcurl sends what it is given, so a line break would start a header, or a request, of its own. No text
// that is refused is repeated, since it may be a secret.
std::optional<std::string> HttpRequest::flaw() const {
  if (!is_token(method)) return "the method is not a word such as GET";
  if (!path.starts_with('/')) return "the path must start with a slash, and name no host";
  if (!std::ranges::all_of(path, is_visible) || path.contains('#'))
    return "the path has a blank, a # or a byte beyond ASCII; percent-encode it";
  if (method == "HEAD" && !body.empty()) return "a HEAD request cannot have a body";
  for (const Header& header : headers) {
    if (!is_token(header.name)) return "the name of a header is not a word such as Accept";
    if (std::ranges::any_of(header.value, is_control))
      return "the header " + header.name + " has a line break or another control character";
    if (header.is("Content-Length") || header.is("Transfer-Encoding"))
      return "the header " + header.name + " follows from the body; leave it out";
  }
  return std::nullopt;
}

}  // namespace ballast
