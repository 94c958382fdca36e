#pragma once

#include <string>

#include "base/result.h"
#include "http/handles.h"

struct ssl_ctx_st;
struct ssl_st;

namespace xpuview::http {

// The server's certificate, which follows its files. Not thread-safe.
class Certificate {
 public:
  static Result<Certificate> Load(std::string certificate_file, std::string key_file);

  // Reads the files again if they have changed. A bad pair is logged once, and the old one stays.
  void Refresh();
  // The caller owns it. Null when memory has run out.
  ssl_st* NewSession() const;

 private:
  Certificate(std::string certificate_file, std::string key_file);
  std::string StampFiles() const;
  Status Read();

  std::string certificate_file_;
  std::string key_file_;
  std::string stamp_;  // Of the files as they were last read, for good or ill.
  Owned<ssl_ctx_st> context_;
};

}  // namespace xpuview::http
