#include "ballast/process/warden_orders.hpp"

#include <cstring>
#include <sstream>

namespace ballast::process {

// The terms as they lie in memory, since both ends are one program, and then texts. Each has a letter before
// it that says what it is, and a NUL after it.

std::string encoded(const Charge& charge) {
  std::string bytes{reinterpret_cast<const char*>(&charge.terms), sizeof charge.terms};
  const auto add = [&](char kind, const std::string& text) {
    bytes.append(1, kind).append(text).push_back('\0');
  };
  for (const std::string& word : charge.program.words) add('w', word);
  for (const std::string& variable : charge.program.variables) add('v', variable);
  add('d', charge.program.directory);
  return bytes;
}

std::optional<Charge> decoded(std::string_view bytes) {
  Charge charge;
  if (bytes.size() < sizeof charge.terms) return std::nullopt;
  std::memcpy(&charge.terms, bytes.data(), sizeof charge.terms);
  std::istringstream texts{std::string{bytes.substr(sizeof charge.terms)}};
  for (std::string text; std::getline(texts, text, '\0');) {
    if (text.starts_with('w')) charge.program.words.push_back(text.substr(1));
    if (text.starts_with('v')) charge.program.variables.push_back(text.substr(1));
    if (text.starts_with('d')) charge.program.directory = text.substr(1);
  }
  return charge.program.words.empty() ? std::nullopt : std::optional{std::move(charge)};
}

}  // namespace ballast::process
