#include "kube/decode/object_reader.h"

#include <utility>

#include "base/text.h"
#include "kube/kinds.h"

namespace xpuview::kube {
namespace {

std::optional<Kind> KindByShape(Json object) {
  const Json spec = object["spec"];
  const Json status = object["status"];
  if (spec["containers"].IsArray()) return Kind::kPod;
  if (status["nodeInfo"].IsObject() || status["allocatable"].IsObject()) return Kind::kNode;
  if (object["involvedObject"].IsObject() || object["regarding"].IsObject()) return Kind::kEvent;
  if (spec["pool"].IsObject() && !spec["driver"].IsNull()) return Kind::kResourceSlice;
  return std::nullopt;
}

Kind GuessKind(Json object) {
  if (object["data"].IsObject()) return Kind::kConfigMap;
  return object["metadata"]["namespace"].IsNull() ? Kind::kNode : Kind::kPod;
}

std::optional<Kind> DeclaredKind(Json object) {
  return FindKind(object["apiVersion"].StringOrEmpty(), object["kind"].StringOrEmpty());
}

std::optional<Kind> KindOfItems(std::string_view api_version, std::string_view list_kind) {
  return ConsumeSuffix(list_kind, "List") ? FindKind(api_version, list_kind) : std::nullopt;
}

bool IsList(Json object) {
  const std::string_view kind = object["kind"].StringOrEmpty();
  return object.IsArray() || object["items"].IsArray() ||
         (kind.ends_with("List") && object["metadata"]["name"].IsNull());
}

std::size_t Bit(Kind kind) { return static_cast<std::size_t>(kind); }

}  // namespace

Failure NotObjects(std::string_view what) {
  return Fail(
      "this is {}, which lacks the fields that we read. Save the objects instead: "
      "kubectl get nodes,pods -A -o json > cluster.json",
      what);
}

Status ObjectReader::Document(Json document) {
  if (document.IsNull()) return {};
  if (IsList(document)) return WholeList(document);
  ++contents_.documents;
  const std::string_view kind = document["kind"].StringOrEmpty();
  if (kind == "Table") return NotObjects("a table as the API server prints it");
  if (kind == "Config") return Fail("this is a kubeconfig; give it with --kubeconfig, not -f");
  if (kind == "Status") {
    DecodeNotes notes;
    return DecodeStatus(Field(document, notes)).AsFailure();
  }
  if (kind.empty() && document["object"].IsObject()) {
    return WatchEvent(document["type"].StringOrEmpty(), document["object"]);
  }
  if (const auto known = kind.empty() ? KindByShape(document) : DeclaredKind(document)) {
    Emit(Decode(*known, document));
  } else if (kind.empty()) {
    return Fail(
        "this is not a Kubernetes object: it has no kind. Is the file cut short? "
        "To save one: kubectl get nodes,pods -A -o json > cluster.json");
  }
  return {};
}

void ObjectReader::ListFields(Json fields) {
  if (const auto version = fields["apiVersion"].AsString()) list_.api_version = *version;
  if (const auto kind = fields["kind"].AsString()) list_.kind = *kind;
  if (fields["metadata"].IsObject()) {
    DecodeNotes notes;
    list_.position = DecodeListMeta(Field(fields["metadata"], notes));
  }
}

Status ObjectReader::Item(Json item) {
  if (!item.IsObject() && !item.IsArray()) {
    ++contents_.unidentified;
    return {};
  }
  if (!item["kind"].StringOrEmpty().empty() || IsList(item)) return Document(item);
  if (!list_.kind.empty() && list_.kind != "List") {
    if (const auto kind = KindOfItems(list_.api_version, list_.kind)) Emit(Decode(*kind, item));
  } else if (const auto kind = KindByShape(item)) {
    Emit(Decode(*kind, item));
  } else {
    ++list_.guesses;
    Record guess = Decode(GuessKind(item), item);
    if (sink_.Wants(guess)) list_.guessed.push_back(std::move(guess));
  }
  return {};
}

Status ObjectReader::EndList(bool closed) {
  OpenList list = std::exchange(list_, {});
  ++contents_.documents;
  if (!closed && !list.kind.ends_with("List")) {
    return Fail("the file is cut short: a list ends without its `kind: List`. Save it again");
  }
  contents_.position = list.position;
  if (list.kind == "ReplicationControllerList") ++contents_.dumped_namespaces;
  if (list.kind.empty() || list.kind == "List") contents_.unidentified += list.guesses;

  const std::optional<Kind> kind = KindOfItems(list.api_version, list.kind);
  if (!kind) return {};
  contents_.listed.set(Bit(*kind));
  (list.position.next_page.empty() ? contents_.last_page : contents_.continued).set(Bit(*kind));
  for (Record& guess : list.guessed) {
    if (KindOf(guess) == kind) {
      Emit(std::move(guess));
    } else {
      ++contents_.unidentified;
    }
  }
  return {};
}

Status ObjectReader::WholeList(Json list) {
  const Json items = list.IsArray() ? list : list["items"];
  if (!items.IsArray() && !items.IsNull()) return Fail("the `items` of a list is not a list");
  OpenList outer = std::exchange(list_, {});
  ListFields(list);
  Status status;
  items.ForEachElement([&](Json item) {
    if (status) status = Item(item);
  });
  if (status) status = EndList(/*closed=*/true);
  list_ = std::move(outer);
  return status;
}

Status ObjectReader::WatchEvent(std::string_view type, Json object) {
  if (type == "ERROR") {
    DecodeNotes notes;
    return DecodeStatus(Field(object, notes)).AsFailure();
  }
  if (const std::optional<Kind> kind = DeclaredKind(object)) {
    contents_.listed.set(Bit(*kind));
    ApplyWatchEvent(type, Decode(*kind, object), sink_, contents_.position);
  }
  return {};
}

Record ObjectReader::Decode(Kind kind, Json object) const {
  DecodeNotes notes;
  return DecodeRecord(kind, Field(object, notes), sink_);
}

void ObjectReader::Emit(Record record) {
  contents_.listed.set(Bit(KindOf(record)));
  if (MetaOf(record).name.empty()) {
    ++contents_.unidentified;
  } else {
    sink_.Upsert(std::move(record));
  }
}

}  // namespace xpuview::kube
