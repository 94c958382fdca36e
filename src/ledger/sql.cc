#include "ledger/sql.h"

#include "base/json.h"
#include "base/json_syntax.h"
#include "base/text.h"

namespace xpuview::ledger::sql {

Rows::~Rows() {
  if (statement_ != nullptr) statement_->Finish();
}

bool Rows::Step() {
  if (statement_ == nullptr || connection_->failure_) return false;
  if (statement_->Step()) return true;
  std::exchange(statement_, nullptr)->Finish();
  return false;
}

bool Rows::NextInto(std::span<Value> values) {
  if (!Step()) return false;
  int column = 0;
  for (Value& value : values) value = statement_->Read(column++, value.type);
  return true;
}

void Rows::NoteDamage() const { connection_->AbortAsDamaged(); }

void Rows::Get(const Value& cell, StringMap& value) const {
  value = {};
  if (cell.text == "{}") return;
  const Result<Json> object = connection_->parser_->Parse(cell.text);
  if (!object) return NoteDamage();
  std::vector<StringMap::Entry> entries;
  entries.reserve(8);
  object->ForEachMember([&](std::string_view key, Json member) {
    entries.emplace_back(key, member.StringOrEmpty());
  });
  value = StringMap(std::move(entries));
}

void Rows::Bind(int place, const Value& value) {
  if (statement_ != nullptr) statement_->Bind(place, value);
}

void Rows::Bind(int place, std::int64_t value) {
  Bind(place, Value{.type = Value::Type::kWhole, .is_null = false, .whole = value});
}

void Rows::Bind(int place, double value) {
  Bind(place, Value{.type = Value::Type::kReal, .is_null = false, .real = value});
}

void Rows::Bind(int place, std::string_view value) {
  Bind(place, Value{.type = Value::Type::kText, .is_null = false, .text = value});
}

void Rows::Bind(int place, const StringMap& value) {
  std::string text = "{";
  for (const auto& [key, member] : value.Entries()) {
    if (text.size() > 1) text += ',';
    AppendJsonString(text, key);
    text += ':';
    AppendJsonString(text, member);
  }
  Bind(place, text + '}');
}

Connection::Connection() : parser_(std::make_unique<JsonParser>()) {}
Connection::~Connection() = default;

void Connection::Abort(Error error) {
  if (!failure_) failure_ = std::move(error);
}

Status Connection::TakeOutcome() {
  if (!failure_) return {};
  return Failure(*std::exchange(failure_, std::nullopt));
}

void Connection::RunWith(std::string_view text, std::span<const Value> values) {
  Rows rows = Query(text);
  int place = 0;
  for (const Value& value : values) rows.Bind(++place, value);
  rows.Next();
}

std::vector<Table> Connection::Tables() {
  std::vector<Table> tables;
  Rows rows = Query(ColumnsQuery());
  for (std::string table, column, type; rows.Next(table, column, type);) {
    if (tables.empty() || tables.back().name != table) tables.push_back({table});
    type = Lowercase(type);
    tables.back().columns.push_back({column, type == "text"               ? Value::Type::kText
                                             : type.starts_with("double") ? Value::Type::kReal
                                                                          : Value::Type::kWhole});
  }
  return tables;
}

}  // namespace xpuview::ledger::sql
