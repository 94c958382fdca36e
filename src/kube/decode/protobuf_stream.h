#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "kube/decode/decode.h"
#include "kube/decode/stream.h"
#include "kube/sink.h"

namespace xpuview::kube {

// Both keep `position` up to date. It and `sink` must outlive the decoder.
std::unique_ptr<StreamDecoder> NewProtobufList(Kind kind, Sink& sink, Position& position);
// An ERROR event becomes the error of Feed.
std::unique_ptr<StreamDecoder> NewProtobufWatch(Kind kind, Sink& sink, Position& position);

// Absent when `body` is not a Status in protobuf.
std::optional<ApiStatus> DecodeProtobufStatus(std::string_view body);

}  // namespace xpuview::kube
