#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/net/tls/openssl.hpp"

namespace ballast::net {

/// A certificate, key or CA file cannot be used. The message names the file and the cause.
class TlsError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A file of certificates or a key, as it was when it was read. Everything here throws `TlsError`.
class PemFile {
 public:
  /// `role` is what messages call it, such as "key file". An empty `path` stands for no file.
  PemFile(std::string_view role, const std::string& path);

  explicit operator bool() const { return !title_.empty(); }
  [[nodiscard]] const std::string& title() const { return title_; }

  /// At least one.
  [[nodiscard]] std::vector<Owned<X509>> certificates() const;
  [[nodiscard]] Owned<EVP_PKEY> key() const;

  /// `fault` continues a sentence that begins with the title.
  [[noreturn]] void refuse(const std::string& fault) const { throw TlsError{title_ + " " + fault}; }

  bool operator==(const PemFile& other) const { return text_ == other.text_; }

 private:
  [[nodiscard]] Owned<BIO> open() const;

  std::string title_;
  std::string text_;
};

}  // namespace ballast::net
