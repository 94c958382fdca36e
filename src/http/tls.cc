#include "http/tls.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "base/hex.h"
#include "base/log.h"

namespace xpuview::http {
namespace {

std::string TakeTlsError() {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return reason != nullptr ? reason : "unknown error";
}

Status CheckReadable(std::string_view what, const std::string& path) {
  if (access(path.c_str(), R_OK) == 0) return {};
  return Fail("cannot read the TLS {} {}: {}", what, path, std::strerror(errno));
}

Result<Owned<EVP_PKEY>> ReadKey(const std::string& path) {
  RETURN_IF_ERROR(CheckReadable("key", path));
  const Owned<BIO> file(BIO_new_file(path.c_str(), "r"), BIO_free_all);
  // Without this, OpenSSL asks on the terminal.
  const auto refuse_password = [](char*, int, int, void* asked) {
    *static_cast<bool*>(asked) = true;
    return -1;
  };
  bool is_encrypted = false;
  if (file) {
    EVP_PKEY* key = PEM_read_bio_PrivateKey(file.get(), nullptr, refuse_password, &is_encrypted);
    if (key != nullptr) return Owned<EVP_PKEY>(key, EVP_PKEY_free);
  }
  const std::string reason = TakeTlsError();
  if (is_encrypted) return Fail("the TLS key {} is encrypted; give one without a password", path);
  return Fail("the TLS key {} is not a private key in PEM ({})", path, reason);
}

}  // namespace

std::string DigestOf(const x509_st* certificate) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
  unsigned size = 0;
  X509_digest(certificate, EVP_sha256(), bytes.data(), &size);
  return Hex(std::span(bytes).first(size));
}

Certificate::Certificate(std::string certificate_file, std::string key_file)
    : certificate_file_(std::move(certificate_file)),
      key_file_(std::move(key_file)),
      stamp_(StampFiles()),
      context_(nullptr, SSL_CTX_free) {}

Result<Certificate> Certificate::Load(std::string certificate_file, std::string key_file) {
  if (certificate_file.empty() || key_file.empty()) {
    return FailAs(ErrorKind::kUsage, "TLS needs both a certificate and its key; the {} is missing",
                  key_file.empty() ? "key" : "certificate");
  }
  Certificate certificate(std::move(certificate_file), std::move(key_file));
  RETURN_IF_ERROR(certificate.Read());
  return certificate;
}

void Certificate::Refresh() {
  std::string stamp = StampFiles();
  if (stamp == stamp_) return;
  stamp_ = std::move(stamp);
  if (const Status read = Read(); !read) {
    Log(Level::kWarning, "keeping the old TLS certificate", {{"error", read.error().message}});
  } else {
    Log(Level::kInfo, "read a new TLS certificate", {{"file", certificate_file_}});
  }
}

ssl_st* Certificate::NewSession() const { return SSL_new(context_.get()); }

std::string Certificate::StampFiles() const {
  std::string stamp;
  for (const std::string* path : {&certificate_file_, &key_file_}) {
    struct stat facts {};
    stat(path->c_str(), &facts);
#ifdef __APPLE__
    const timespec changed = facts.st_ctimespec;
#else
    const timespec changed = facts.st_ctim;
#endif
    stamp +=
        fmt::format("{} {} {}.{};", facts.st_ino, facts.st_size, changed.tv_sec, changed.tv_nsec);
  }
  return stamp;
}

Status Certificate::Read() {
  ERR_clear_error();
  Owned<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  if (!context) return Fail("cannot set up TLS: {}", TakeTlsError());
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_cipher_list(context.get(), "ECDHE+AESGCM:ECDHE+CHACHA20");
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION);
  // Not SSL_MODE_ENABLE_PARTIAL_WRITE: libevent 2.1 would go on to the next buffer after one.
  SSL_CTX_set_mode(context.get(), SSL_MODE_RELEASE_BUFFERS);

  RETURN_IF_ERROR(CheckReadable("certificate", certificate_file_));
  if (SSL_CTX_use_certificate_chain_file(context.get(), certificate_file_.c_str()) != 1) {
    return Fail("the TLS certificate {} is not a usable certificate in PEM ({})", certificate_file_,
                TakeTlsError());
  }
  ASSIGN_OR_RETURN(const Owned<EVP_PKEY> key, ReadKey(key_file_));
  if (SSL_CTX_use_PrivateKey(context.get(), key.get()) != 1 ||
      SSL_CTX_check_private_key(context.get()) != 1) {
    ERR_clear_error();
    return Fail("the TLS key {} does not match the certificate {}", key_file_, certificate_file_);
  }
  digest_ = DigestOf(SSL_CTX_get0_certificate(context.get()));
  context_ = std::move(context);
  return {};
}

}  // namespace xpuview::http
