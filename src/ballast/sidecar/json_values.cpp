#include "ballast/sidecar/json_values.hpp"

#include <boost/json/serialize.hpp>
#include <fmt/chrono.h>

#include "ballast/config/text.hpp"

namespace ballast::sidecar {

std::string json_text(std::string_view text) {
  return text.empty() ? "null" : boost::json::serialize(boost::json::string_view{text});
}

std::string json_bytes(std::string_view bytes) {
  std::string ascii;
  for (const char byte : bytes) {
    if (static_cast<unsigned char>(byte) < 0x7F) {
      ascii += byte;
    } else {
      ascii += config::escaped("%", byte);
    }
  }
  return json_text(ascii);
}

std::string json_now() {
  using std::chrono::system_clock;
  const auto now = std::chrono::floor<std::chrono::milliseconds>(system_clock::now());
  return fmt::format(R"("{:%FT%T}.{:03}Z")", fmt::gmtime(system_clock::to_time_t(now)),
                     now.time_since_epoch().count() % 1000);
}

}  // namespace ballast::sidecar
