#include "kube/decode/protobuf_stream.h"

#include <string>

#include "base/text.h"
#include "kube/kinds.h"

namespace xpuview::kube {
namespace {

constexpr std::string_view kMagic{"k8s\0", 4};

// The message inside a whole `k8s\0` envelope; absent without one. Its type goes in `notes`.
std::optional<std::string_view> Unwrap(std::string_view bytes, DecodeNotes& notes) {
  if (!ConsumePrefix(bytes, kMagic)) return std::nullopt;
  const Field envelope(bytes, notes);
  const Field type(envelope.TextOf(1, "typeMeta"), notes);
  notes.api_version = type.TextOf(1, "apiVersion");
  notes.kind = type.TextOf(2, "kind");
  return envelope.TextOf(2, "raw");
}

// Holds what has arrived but cannot be decoded yet, and stops the library's exceptions.
class BufferedDecoder : public StreamDecoder {
 public:
  Status Feed(std::string_view chunk) final {
    pending_ += chunk;
    std::string_view rest = pending_;
    try {
      for (std::size_t before = 0; before != rest.size();) {
        before = rest.size();
        RETURN_IF_ERROR(Step(rest));
      }
    } catch (const protozero::exception& error) {
      return Fail("the reply is not valid protobuf: {}", error.what());
    }
    pending_.erase(0, pending_.size() - rest.size());
    return {};
  }

  Status Finish() final {
    if (!pending_.empty() || !Complete()) return Fail("the reply was cut short");
    return {};
  }

 protected:
  // Removes one unit from the front of `bytes`, or nothing if it is not all there yet.
  virtual Status Step(std::string_view& bytes) = 0;
  virtual bool Complete() const = 0;

 private:
  std::string pending_;
};

std::optional<std::uint64_t> TakeVarint(std::string_view& bytes) {
  std::size_t length = 0;
  while (length < bytes.size() && (bytes[length] & 0x80) != 0) ++length;
  if (length == bytes.size() && length < protozero::max_varint_length) return std::nullopt;
  const char* at = bytes.data();
  const std::uint64_t value = protozero::decode_varint(&at, at + bytes.size());
  bytes.remove_prefix(at - bytes.data());
  return value;
}

// The envelope's `raw` field is the whole list, so its content is read without waiting for its end.
class ListDecoder final : public BufferedDecoder {
 public:
  ListDecoder(Kind kind, Sink& sink, Position& position)
      : kind_(kind), sink_(sink), position_(position) {}

 private:
  enum class Place { kStart, kBeforeList, kInList, kAfterList };

  Status Step(std::string_view& bytes) override {
    if (place_ == Place::kStart) {
      if (bytes.size() < kMagic.size()) return {};
      if (!ConsumePrefix(bytes, kMagic)) return Fail("the reply is not Kubernetes protobuf");
      place_ = Place::kBeforeList;
      return {};
    }
    std::string_view rest = bytes;
    const std::optional<std::uint64_t> key = TakeVarint(rest);
    const std::optional<std::uint64_t> value = key ? TakeVarint(rest) : std::nullopt;
    if (!value) return {};
    const std::uint64_t number = *key >> 3;
    const bool has_content = (*key & 7) == 2;
    if (!has_content && (*key & 7) != 0) return Fail("the reply is not a protobuf list");

    if (place_ == Place::kBeforeList && number == 2 && has_content) {
      left_in_list_ = *value;
      place_ = left_in_list_ > 0 ? Place::kInList : Place::kAfterList;
      bytes = rest;
      return {};
    }
    const std::uint64_t length = has_content ? *value : 0;
    if (length > kMaxObjectBytes) return ObjectTooLarge();
    if (rest.size() < length) return {};
    const std::size_t size = bytes.size() - rest.size() + length;
    bytes.remove_prefix(size);
    return has_content ? Take(number, rest.substr(0, length), size) : Take(0, {}, size);
  }

  Status Take(std::uint64_t number, std::string_view content, std::size_t size) {
    DecodeNotes notes{.api_version = api_version_, .kind = item_kind_};
    const Field field(content, notes);
    if (place_ != Place::kInList) return number == 1 ? TakeType(field) : Status();
    if (size > left_in_list_) return Fail("an item of the reply runs past the end of its list");
    left_in_list_ -= size;
    if (left_in_list_ == 0) place_ = Place::kAfterList;
    if (number == 1) position_ = DecodeListMeta(field);
    if (number == 2) sink_.Upsert(DecodeRecord(kind_, field, sink_));
    return {};
  }

  Status TakeType(const Field& type) {
    const std::string_view list_kind = type.TextOf(2, "kind");
    std::string_view item_kind = list_kind;
    if (!ConsumeSuffix(item_kind, "List") ||
        (kind_ != Kind::kWorkload && item_kind != InfoOf(kind_).name)) {
      return Fail("the reply is a {}, not a {}List", Excerpt(list_kind), InfoOf(kind_).name);
    }
    api_version_ = type.TextOf(1, "apiVersion");
    item_kind_ = item_kind;
    return {};
  }

  bool Complete() const override { return place_ == Place::kAfterList; }

  Kind kind_;
  Sink& sink_;
  Position& position_;
  Place place_ = Place::kStart;
  std::uint64_t left_in_list_ = 0;
  std::string api_version_;
  std::string item_kind_;
};

class WatchDecoder final : public BufferedDecoder {
 public:
  WatchDecoder(Kind kind, Sink& sink, Position& position)
      : kind_(kind), sink_(sink), position_(position) {}

 private:
  Status Step(std::string_view& bytes) override {
    constexpr std::size_t kHeader = 4;
    if (bytes.size() < kHeader) return {};
    std::size_t length = 0;
    for (const char byte : bytes.substr(0, kHeader)) {
      length = length << 8 | static_cast<unsigned char>(byte);
    }
    if (length > kMaxObjectBytes) return ObjectTooLarge();
    if (bytes.size() < kHeader + length) return {};
    const std::string_view frame = bytes.substr(kHeader, length);
    bytes.remove_prefix(kHeader + length);

    DecodeNotes notes;
    const Field event(frame, notes);
    const std::string_view type = event.TextOf(1, "type");
    const auto message = Unwrap(Field(event.TextOf(2, "object"), notes).TextOf(1, "raw"), notes);
    if (!message) return Fail("a watch event carries no object");
    const Field object(*message, notes);
    if (type == "ERROR") return DecodeStatus(object).AsFailure();
    ApplyWatchEvent(type, DecodeRecord(kind_, object, sink_), sink_, position_);
    return {};
  }

  bool Complete() const override { return true; }

  Kind kind_;
  Sink& sink_;
  Position& position_;
};

}  // namespace

std::unique_ptr<StreamDecoder> NewProtobufList(Kind kind, Sink& sink, Position& position) {
  return std::make_unique<ListDecoder>(kind, sink, position);
}

std::unique_ptr<StreamDecoder> NewProtobufWatch(Kind kind, Sink& sink, Position& position) {
  return std::make_unique<WatchDecoder>(kind, sink, position);
}

std::optional<ApiStatus> DecodeProtobufStatus(std::string_view body) {
  try {
    DecodeNotes notes;
    if (const auto message = Unwrap(body, notes)) return DecodeStatus(Field(*message, notes));
    return std::nullopt;
  } catch (const protozero::exception&) {
    return std::nullopt;
  }
}

}  // namespace xpuview::kube
