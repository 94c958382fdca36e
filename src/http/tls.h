#pragma once

#include <string>

#include "base/result.h"
#include "http/handles.h"

struct ssl_ctx_st;
struct ssl_st;
struct x509_st;

namespace xpuview::http {

// Its SHA-256, in hexadecimal.
std::string DigestOf(const x509_st* certificate);

// The server's certificate, which follows its files. Not thread-safe.
class Certificate {
 public:
  static Result<Certificate> Load(std::string certificate_file, std::string key_file);

  // Reads the files again if they have changed. A bad pair is logged once, and the old one stays.
  void Refresh();
  // The caller owns it. Null when memory has run out.
  ssl_st* NewSession() const;
  const std::string& digest() const { return digest_; }

 private:
  Certificate(std::string certificate_file, std::string key_file);
  std::string StampFiles() const;
  Status Read();

  std::string certificate_file_;
  std::string key_file_;
  std::string stamp_;  // Of the files as they were last read, for good or ill.
  Owned<ssl_ctx_st> context_;
  std::string digest_;
};

}  // namespace xpuview::http
