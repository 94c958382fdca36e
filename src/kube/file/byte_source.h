#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/result.h"

namespace xpuview::kube {

// Bytes read once, from start to end.
class ByteSource {
 public:
  virtual ~ByteSource() = default;

  // The next chunk, valid until the next call. Empty at the end, and ever after.
  Result<std::string_view> Next();
  // At least the next `size` bytes, or all that are left, without using them up.
  Result<std::string_view> Peek(std::size_t size);

 protected:
  virtual Result<std::string_view> Read() = 0;

 private:
  std::string peeked_;
  bool replay_ = false;
  bool ended_ = false;
};

// Told the size of each chunk that is read.
using ByteCounter = std::function<void(std::size_t)>;

// `-` is standard input. The error does not repeat the path.
Result<std::unique_ptr<ByteSource>> OpenFile(const std::string& path, ByteCounter count = {});
// `bytes` must outlive the source.
std::unique_ptr<ByteSource> OpenMemory(std::string_view bytes,
                                       std::size_t chunk_size = std::string_view::npos);

// Valid UTF-8 without a byte order mark, from text that may be gzipped, in UTF-16 or UTF-32, or
// in a legacy code page, whose other characters become U+FFFD as they do for kubectl.
Result<std::unique_ptr<ByteSource>> AsText(std::unique_ptr<ByteSource> source);

// A whole file of at most kMaxObjectBytes, as text. The error names the path.
Result<std::string> ReadTextFile(const std::string& path);

}  // namespace xpuview::kube
