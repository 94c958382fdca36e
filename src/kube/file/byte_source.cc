#include "kube/file/byte_source.h"

#define ZLIB_CONST
#include <fcntl.h>
#include <iconv.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

#include "base/display.h"
#include "base/json.h"
#include "base/text.h"
#include "kube/decode/stream.h"

namespace xpuview::kube {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kChunkBytes = std::size_t{128} << 10;

class FileSource final : public ByteSource {
 public:
  FileSource(int descriptor, ByteCounter count)
      : descriptor_(descriptor), count_(std::move(count)) {}
  ~FileSource() override {
    if (descriptor_ != STDIN_FILENO) close(descriptor_);
  }

 private:
  Result<std::string_view> Read() override {
    ssize_t size = 0;
    do {
      size = read(descriptor_, buffer_.data(), buffer_.size());
    } while (size < 0 && errno == EINTR);
    if (size < 0) return Fail("cannot read it: {}", std::strerror(errno));
    if (count_) count_(size);
    return std::string_view(buffer_.data(), size);
  }

  int descriptor_;
  ByteCounter count_;
  std::array<char, kChunkBytes> buffer_;
};

class MemorySource final : public ByteSource {
 public:
  MemorySource(std::string_view bytes, std::size_t chunk_size)
      : bytes_(bytes), chunk_size_(chunk_size) {}

 private:
  Result<std::string_view> Read() override {
    const std::string_view chunk = bytes_.substr(0, chunk_size_);
    bytes_.remove_prefix(chunk.size());
    return chunk;
  }

  std::string_view bytes_;
  std::size_t chunk_size_;
};

// Reads member after member, as `cat a.gz b.gz` makes them.
class Gunzip final : public ByteSource {
 public:
  explicit Gunzip(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {
    constexpr int kExpectGzipHeader = 16;
    inflateInit2(&stream_, MAX_WBITS + kExpectGzipHeader);
  }
  ~Gunzip() override { inflateEnd(&stream_); }

 private:
  Result<std::string_view> Read() override {
    stream_.next_out = reinterpret_cast<Bytef*>(buffer_.data());
    stream_.avail_out = kChunkBytes;
    while (stream_.avail_out == kChunkBytes) {
      if (stream_.avail_in == 0) {
        ASSIGN_OR_RETURN(const std::string_view chunk, source_->Next());
        if (chunk.empty() && !in_member_) break;
        if (chunk.empty()) return Fail("the gzip data is cut short at byte {}", consumed_);
        stream_.next_in = reinterpret_cast<const Bytef*>(chunk.data());
        stream_.avail_in = static_cast<uInt>(chunk.size());
      }
      // Tapes and some archivers pad the end with zeros.
      for (; !in_member_ && stream_.avail_in > 0 && *stream_.next_in == 0; --stream_.avail_in) {
        ++stream_.next_in;
      }
      if (stream_.avail_in == 0) continue;
      const uInt offered = stream_.avail_in;
      const int code = inflate(&stream_, Z_NO_FLUSH);
      consumed_ += offered - stream_.avail_in;
      if (code != Z_OK && code != Z_STREAM_END) {
        return Fail("the gzip data is damaged near byte {}: {}", consumed_,
                    stream_.msg != nullptr ? stream_.msg : zError(code));
      }
      in_member_ = code == Z_OK;
      if (!in_member_) inflateReset(&stream_);
    }
    return std::string_view(buffer_.data(), kChunkBytes - stream_.avail_out);
  }

  std::unique_ptr<ByteSource> source_;
  z_stream stream_{};
  bool in_member_ = true;
  std::size_t consumed_ = 0;
  std::array<char, kChunkBytes> buffer_;
};

class Transcoder final : public ByteSource {
 public:
  Transcoder(std::unique_ptr<ByteSource> source, const char* encoding, iconv_t converter)
      : source_(std::move(source)), encoding_(encoding), converter_(converter) {}
  ~Transcoder() override { iconv_close(converter_); }

 private:
  Result<std::string_view> Read() override {
    output_.clear();
    while (output_.empty()) {
      ASSIGN_OR_RETURN(const std::string_view chunk, source_->Next());
      if (chunk.empty() && input_.empty()) break;
      if (chunk.empty()) return Fail("the {} text is cut short at byte {}", encoding_, consumed_);
      input_ += chunk;
      output_.resize(input_.size() * 2);
      char* in = input_.data();
      char* out = output_.data();
      std::size_t in_left = input_.size();
      std::size_t out_left = output_.size();
      const bool stopped = iconv(converter_, &in, &in_left, &out, &out_left) == std::size_t(-1);
      consumed_ += input_.size() - in_left;
      // EINVAL is a character that goes on in the next chunk.
      if (stopped && errno != EINVAL) return Fail("not {} text at byte {}", encoding_, consumed_);
      input_.erase(0, input_.size() - in_left);
      output_.resize(output_.size() - out_left);
    }
    return output_;
  }

  std::unique_ptr<ByteSource> source_;
  const char* encoding_;
  iconv_t converter_;
  std::size_t consumed_ = 0;
  std::string input_;
  std::string output_;
};

class Utf8Cleaner final : public ByteSource {
 public:
  explicit Utf8Cleaner(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}

 private:
  Result<std::string_view> Read() override {
    while (true) {
      ASSIGN_OR_RETURN(std::string_view text, source_->Next());
      const bool ended = text.empty();
      if (!carried_.empty() || !IsUtf8(text)) text = Repair(text);
      if (!text.empty() && std::exchange(at_start_, false)) ConsumePrefix(text, kByteOrderMark);
      if (!text.empty() || ended) return text;
    }
  }

  std::string_view Repair(std::string_view chunk) {
    constexpr std::size_t kLongestCharacter = 4;
    carried_ += chunk;
    repaired_.clear();
    std::string_view rest = carried_;
    while (!rest.empty()) {
      const std::string_view before = rest;
      const char32_t character = TakeCharacter(rest);
      const bool may_go_on = !chunk.empty() && before.size() < kLongestCharacter;
      if (character == kReplacementCharacter && may_go_on) {
        rest = before;
        break;
      }
      AppendCharacter(repaired_, character);
    }
    carried_.erase(0, carried_.size() - rest.size());
    return repaired_;
  }

  std::unique_ptr<ByteSource> source_;
  bool at_start_ = true;
  std::string carried_;
  std::string repaired_;
};

// By byte order mark, or by where the zeros of a first ASCII character fall. Null for UTF-8.
const char* WideEncoding(std::string_view start) {
  if (start.size() < 2) return nullptr;
  const bool wide_32 = start.size() >= 4 && start.substr(2, 2) == "\0\0"sv;
  if (start.starts_with("\xFF\xFE") || (start[0] != '\0' && start[1] == '\0')) {
    return wide_32 ? "UTF-32LE" : "UTF-16LE";
  }
  if (start.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
  if (start.starts_with("\xFE\xFF") || (start[0] == '\0' && start[1] != '\0')) return "UTF-16BE";
  return nullptr;
}

}  // namespace

Result<std::string_view> ByteSource::Next() {
  if (std::exchange(replay_, false) && !peeked_.empty()) return peeked_;
  if (ended_) return std::string_view();
  ASSIGN_OR_RETURN(const std::string_view chunk, Read());
  ended_ = chunk.empty();
  return chunk;
}

Result<std::string_view> ByteSource::Peek(std::size_t size) {
  if (!std::exchange(replay_, true)) peeked_.clear();
  while (!ended_ && peeked_.size() < size) {
    ASSIGN_OR_RETURN(const std::string_view chunk, Read());
    ended_ = chunk.empty();
    peeked_ += chunk;
  }
  return peeked_;
}

Result<std::unique_ptr<ByteSource>> OpenFile(const std::string& path, ByteCounter count) {
  const int descriptor = path == "-" ? STDIN_FILENO : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return Fail("cannot open it: {}", std::strerror(errno));
  return std::make_unique<FileSource>(descriptor, std::move(count));
}

std::unique_ptr<ByteSource> OpenMemory(std::string_view bytes, std::size_t chunk_size) {
  return std::make_unique<MemorySource>(bytes, chunk_size);
}

Result<std::unique_ptr<ByteSource>> AsText(std::unique_ptr<ByteSource> source) {
  constexpr std::size_t kMagicBytes = 4;
  ASSIGN_OR_RETURN(std::string_view start, source->Peek(kMagicBytes));
  if (start.starts_with("\x1F\x8B")) {
    source = std::make_unique<Gunzip>(std::move(source));
    ASSIGN_OR_RETURN(start, source->Peek(kMagicBytes));
  }
  if (const char* encoding = WideEncoding(start)) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (reinterpret_cast<std::intptr_t>(converter) == -1) {
      return Fail("this system cannot convert {}; save the file as UTF-8", encoding);
    }
    source = std::make_unique<Transcoder>(std::move(source), encoding, converter);
  }
  return std::make_unique<Utf8Cleaner>(std::move(source));
}

Result<std::string> ReadTextFile(const std::string& path) {
  const auto read_all = [&]() -> Result<std::string> {
    ASSIGN_OR_RETURN(auto source, OpenFile(path));
    ASSIGN_OR_RETURN(source, AsText(std::move(source)));
    ASSIGN_OR_RETURN(const std::string_view text, source->Peek(kMaxObjectBytes + 1));
    if (text.size() > kMaxObjectBytes) return ObjectTooLarge();
    return std::string(text);
  };
  Result<std::string> text = read_all();
  return text ? text : Within(path, text.error());
}

}  // namespace xpuview::kube
