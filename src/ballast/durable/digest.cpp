#include "ballast/durable/digest.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <charconv>
#include <memory>
#include <stdexcept>
#include <system_error>

#include <endian.h>
#include <openssl/evp.h>
#include <unistd.h>

namespace ballast::durable {
namespace {

void require_crypto(int status) {
  if (status != 1) throw std::runtime_error{"OpenSSL gives no hash"};
}

}  // namespace

Digest Digest::of(std::span<const std::string_view> parts) {
  // Looking the algorithm up costs more than hashing a key.
  thread_local const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context{EVP_MD_CTX_new(),
                                                                                     &EVP_MD_CTX_free};
  require_crypto(EVP_DigestInit_ex2(
      context.get(), EVP_MD_CTX_get0_md(context.get()) != nullptr ? nullptr : EVP_sha256(), nullptr));
  for (const std::string_view part : parts) {
    const std::uint64_t length = htole64(part.size());
    require_crypto(EVP_DigestUpdate(context.get(), &length, sizeof length));
    require_crypto(EVP_DigestUpdate(context.get(), part.data(), part.size()));
  }
  std::array<unsigned char, EVP_MAX_MD_SIZE> hash{};
  require_crypto(EVP_DigestFinal_ex(context.get(), hash.data(), nullptr));
  Digest digest;
  std::copy_n(hash.begin(), digest.bytes.size(), digest.bytes.begin());
  return digest;
}

Digest Digest::random() {
  std::array<unsigned char, sizeof(Digest)> drawn{};
  // Asking the kernel is quicker than asking OpenSSL 3.
  if (::getentropy(drawn.data(), drawn.size()) != 0)
    throw std::system_error{errno, std::generic_category(), "drawing random numbers"};
  return std::bit_cast<Digest>(drawn);
}

Digest Digest::from_bytes(std::string_view stored) {
  Digest digest;
  stored.copy(digest.bytes.data(), digest.bytes.size());
  return digest;
}

std::optional<Digest> Digest::from_hex(std::string_view text) {
  Digest digest;
  if (text.size() != 2 * digest.bytes.size()) return std::nullopt;
  for (const char* at = text.begin(); char& byte : digest.bytes) {
    unsigned char value = 0;
    if (std::from_chars(at, at + 2, value, 16).ptr != at + 2) return std::nullopt;
    byte = static_cast<char>(value);
    at += 2;
  }
  return digest;
}

std::string Digest::hex() const {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const char byte : bytes) {
    text.append(
        {digits[static_cast<unsigned char>(byte) >> 4U], digits[static_cast<unsigned char>(byte) & 15U]});
  }
  return text;
}

std::int64_t random_number() {
  return static_cast<std::int64_t>(std::bit_cast<std::array<std::uint64_t, 2>>(Digest::random())[0] >> 1U) |
         1;
}

}  // namespace ballast::durable
