#pragma once

#include <optional>
#include <string>

#include "base/json.h"
#include "kube/decode/object_reader.h"
#include "kube/decode/stream.h"
#include "kube/decode/value_scanner.h"

namespace xpuview::kube {

// Cuts a stream of JSON documents into pieces of one object each, and parses those: the parser
// wants its whole text in memory, and a list can be gigabytes. Errors start with line and column.
class JsonStream final : public StreamDecoder {
 public:
  explicit JsonStream(DocumentHandler& handler) : handler_(handler) {}

  Status Feed(std::string_view chunk) override;
  Status Finish() override;

 private:
  enum class Place {
    kBetweenDocuments,
    kInLog,  // Container output, which `kubectl cluster-info dump` prints between documents.
    kInMembers,
    kBeforeFirstItem,
    kBeforeItem,
    kAfterItem,
  };

  // Each moves on, or sets `starved_` when it needs more input first.
  Status StepBetweenDocuments();
  Status StepInLog();
  Status StepInMembers();
  Status StepInItems();
  Status ScanValue();

  Status CloseDocument();
  Status CloseItems();

  // Parses the piece from `piece_` to `at_`, between texts that make it a whole value.
  Result<Json> ParsePiece(std::string_view before, std::string_view after);
  // The first syntax error in the piece, if it has one before it ends.
  std::optional<Failure> FindFault() const;
  // A stray quote makes a piece look large or deep, so a syntax error outranks `otherwise`.
  Failure Diagnose(const Error& otherwise) const;
  Failure At(std::size_t offset, const Error& error) const;
  Status Located(Status status) const;
  void DropDecoded();

  DocumentHandler& handler_;
  JsonParser parser_;
  ValueScanner scanner_;

  std::string buffer_;
  std::size_t piece_ = 0;  // Where the text still needed starts.
  std::size_t token_ = 0;  // Where the value being scanned starts.
  std::size_t at_ = 0;
  std::size_t dropped_lines_ = 0;
  std::size_t dropped_columns_ = 0;
  std::size_t skipped_ = 0;  // Blank bytes since the last value.

  Place place_ = Place::kBetweenDocuments;
  bool starved_ = false;
  bool items_key_ = false;   // The last token was "items".
  bool in_array_ = false;    // The items are those of a bare array.
  bool in_element_ = false;  // Of a bare array, which is read as a document is.
  bool past_items_ = false;
};

}  // namespace xpuview::kube
