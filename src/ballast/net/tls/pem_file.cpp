#include "ballast/net/tls/pem_file.hpp"

#include <filesystem>
#include <fstream>
#include <iterator>
#include <system_error>

#include <openssl/err.h>
#include <openssl/pem.h>

namespace ballast::net {
namespace {

constexpr std::uintmax_t largest_pem_file = std::uintmax_t{16} << 20U;

/// Without it, OpenSSL would ask at the terminal.
int give_no_passphrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*user*/) { return -1; }

}  // namespace

PemFile::PemFile(std::string_view role, const std::string& path) {
  if (path.empty()) return;
  title_ = "the " + std::string{role} + " " + path;
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) refuse("cannot be read: " + error.message());
  if (size > largest_pem_file) refuse("is larger than 16 MiB");
  std::ifstream file{path, std::ios::binary};
  if (!file) refuse("cannot be read: " + std::generic_category().message(errno));
  text_.resize(size);
  text_.resize(static_cast<std::size_t>(file.read(text_.data(), std::ssize(text_)).gcount()));
}

Owned<BIO> PemFile::open() const {
  ERR_clear_error();
  return Owned<BIO>{BIO_new_mem_buf(text_.data(), static_cast<int>(text_.size()))};
}

std::vector<Owned<X509>> PemFile::certificates() const {
  const Owned<BIO> source = open();
  std::vector<Owned<X509>> found;
  while (X509* next = PEM_read_bio_X509_AUX(source.get(), nullptr, &give_no_passphrase, nullptr)) {
    found.emplace_back(next);
  }
  const bool reached_end = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
  const std::string reason = take_openssl_error();
  if (!reached_end) refuse("holds a damaged certificate: " + reason);
  if (found.empty()) refuse("holds no certificate in PEM form (-----BEGIN CERTIFICATE-----)");
  return found;
}

Owned<EVP_PKEY> PemFile::key() const {
  Owned<EVP_PKEY> found{PEM_read_bio_PrivateKey(open().get(), nullptr, &give_no_passphrase, nullptr)};
  ERR_clear_error();
  if (found) return found;
  if (text_.contains("ENCRYPTED")) refuse("needs a passphrase; decrypt it with `openssl pkey`");
  if (text_.contains("PRIVATE KEY-----")) refuse("holds a damaged key");
  refuse("holds no private key in PEM form (-----BEGIN PRIVATE KEY-----)");
}

}  // namespace ballast::net
