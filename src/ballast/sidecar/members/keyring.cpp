#include "ballast/sidecar/members/keyring.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>

#include "ballast/core/text.hpp"

namespace ballast::sidecar {
namespace {

constexpr const char* gossip_key_variable = "BALLAST_GOSSIP_KEY";
constexpr std::string_view how_to_make_a_key = "make one with `openssl rand -base64 32`";
constexpr std::size_t shortest_gossip_key = 16;
/// A forged datagram costs a hash for each.
constexpr std::size_t most_gossip_keys = 4;

gossip::Seal::Tag hmac_of(std::string_view bytes, const std::string& key) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> hash{};
  if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
           reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), hash.data(),
           nullptr) == nullptr) {
    throw std::runtime_error{"OpenSSL gives no HMAC"};
  }
  gossip::Seal::Tag tag{};
  std::copy_n(hash.begin(), tag.size(), tag.begin());
  return tag;
}

}  // namespace

Keyring::Keyring(const config::Members& members) {
  if (!members.gossip.is_set()) return;
  if (!members.key_file.empty()) {
    read_file(members.key_file);
    return;
  }
  const char* keys = std::getenv(gossip_key_variable);  // NOLINT(concurrency-mt-unsafe)
  add_keys(keys != nullptr ? keys : "", gossip_key_variable);
  if (keys_.empty()) {
    throw KeyringError{
        fmt::format("`members.gossip` needs a key that all members share; {}, and set {} or `key_file`",
                    how_to_make_a_key, gossip_key_variable)};
  }
}

void Keyring::read_file(const std::string& path) {
  constexpr std::uintmax_t largest = 65'536;
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);  // which refuses a pipe
  std::ifstream file;
  if (!error && (file.open(path), !file)) error = {errno, std::generic_category()};
  if (error) throw KeyringError{fmt::format("{}: the gossip keys cannot be read: {}", path, error.message())};
  if (size > largest) throw KeyringError{path + ": is too large for a file of gossip keys"};

  int number = 0;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(byte_order_mark)) line.erase(0, byte_order_mark.size());
    ++number;
    if (!trimmed(line).starts_with('#')) add_keys(line, fmt::format("{}:{}", path, number));
  }
  if (keys_.empty())
    throw KeyringError{fmt::format("{}:1: holds no gossip key; {}", path, how_to_make_a_key)};
}

void Keyring::add_keys(std::string_view line, const std::string& source) {
  constexpr std::string_view separators = " \t\r\n,";
  const auto is_plain = [](char letter) { return letter > ' ' && letter <= '~'; };
  while (!line.empty()) {
    const std::string_view key = line.substr(0, line.find_first_of(separators));
    line.remove_prefix(std::min(line.size(), key.size() + 1));
    if (key.empty()) continue;
    if (key.size() < shortest_gossip_key || !std::ranges::all_of(key, is_plain)) {
      throw KeyringError{
          fmt::format("{}: a gossip key is at least {} characters of ASCII, without spaces; {}", source,
                      shortest_gossip_key, how_to_make_a_key)};
    }
    if (keys_.size() == most_gossip_keys) {
      throw KeyringError{
          fmt::format("{}: has more than {} gossip keys; remove the oldest", source, keys_.size())};
    }
    keys_.emplace_back(key);
  }
}

gossip::Seal::Tag Keyring::tag_for(std::string_view bytes) const { return hmac_of(bytes, keys_.front()); }

bool Keyring::accepts(std::string_view bytes, const Tag& tag) const {
  return std::ranges::any_of(keys_, [&](const std::string& key) {
    return CRYPTO_memcmp(hmac_of(bytes, key).data(), tag.data(), tag.size()) == 0;
  });
}

}  // namespace ballast::sidecar
