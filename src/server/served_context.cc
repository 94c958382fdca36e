#include "server/served_context.h"

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "command/inquiry.h"
#include "command/transcript.h"
#include "net/url.h"
#include "server/deletions.h"
#include "server/served_source.h"

namespace xpuview::server {
namespace {

namespace frame = command::frame;

class GivenSource final : public state::Source {
 public:
  explicit GivenSource(state::Cluster cluster) : cluster_(std::move(cluster)) {}
  Result<state::Reading> Read() override { return state::Reading{cluster_}; }

 private:
  const state::Cluster cluster_;
};

}  // namespace

std::string_view ServedContext::ContentType() const {
  if (around_.is_transcript) return command::kTranscriptType;
  const auto format = render::ParseFormat(options_.output);
  if (format == render::Format::kJson) return options_.follow ? "application/x-ndjson" : kJsonType;
  if (format == render::Format::kYaml) return "application/yaml";
  return format == render::Format::kCsv ? "text/csv; charset=utf-8" : "text/plain; charset=utf-8";
}

void ServedContext::AddHeader(std::string name, std::string value) {
  if (has_begun_) return;
  std::erase_if(call_.headers, [&](const auto& header) { return header.first == name; });
  call_.headers.emplace_back(std::move(name), std::move(value));
}

Status ServedContext::Print(std::string_view text) {
  RETURN_IF_ERROR(call_.RequireNoDoubt());
  has_printed_ = true;
  if (around_.is_transcript) {
    command::AppendFrame(body_, frame::kOut, text);
  } else {
    body_ += text;
  }
  if (!is_stream_) return {};
  if (!std::exchange(has_begun_, true)) call_.BeginStream(ContentType());
  const bool is_open =
      body_.empty() ? call_.exchange().IsOpen() : call_.exchange().Write(std::exchange(body_, {}));
  return is_open ? Status() : FailAs(ErrorKind::kStopped, "stopped");
}

void ServedContext::Note(std::string_view message) {
  if (around_.is_transcript) command::AppendFrame(body_, frame::kNote, message);
}

void ServedContext::SetExitStatus(int status) {
  if (around_.is_transcript && status != 0) {
    command::AppendFrame(body_, frame::kExit, std::to_string(status));
  }
}

void ServedContext::Warn(const std::vector<Warning>& warnings) {
  for (const Warning& warning : warnings) AddUnique(warning_codes_, warning.code);
  Context::Warn(warnings);
}

Status ServedContext::Save(const std::string& path, std::string_view what,
                           FunctionRef<Status(command::Write)> produce) {
  if (path != "-") return FailAs(ErrorKind::kUsage, "a server writes no files for its callers");
  if (around_.is_transcript) command::AppendFrame(body_, frame::kSaved, what);
  return produce([this](std::string_view text) { return Print(text); });
}

std::string ServedContext::LocalTime(Time time) const {
  std::string text = FormatTime(around_.zone.WallTimeAt(time));
  std::replace(text.begin(), text.end(), 'T', ' ');
  text.pop_back();
  return text;
}

Status ServedContext::Pause(Milliseconds duration) {
  constexpr Milliseconds kStep = 100;
  for (; duration > 0 && call_.exchange().IsOpen(); duration -= kStep) services_.stop.Sleep(kStep);
  return call_.exchange().IsOpen() ? Status() : FailAs(ErrorKind::kStopped, "stopped");
}

// A stream's caller may lose a right while it lasts, so its sight is never the empty one.
ledger::Sight ServedContext::Sight() {
  if (!options_.follow) return call_.Sight();
  return [this](std::string_view namespace_name) {
    const ledger::Sight sight = call_.Sight();
    return !sight || sight(namespace_name);
  };
}

Result<std::unique_ptr<state::Source>> ServedContext::OpenSource(const command::Options& options,
                                                                 state::Needs& needs) {
  const bool is_watched = services_.live->is_watched();
  needs.usage &= services_.HasUsage() && !options.no_metrics;
  if (is_watched && needs.subject == state::Needs::Subject::kPods && !options.all_namespaces &&
      needs.namespace_name.empty()) {
    needs.namespace_name = around_.home_namespace;
  }
  if (is_watched && needs.at_home && needs.asked_namespace.empty()) {
    needs.asked_namespace = around_.home_namespace;
  }
  needs.sight_of_events = [this](std::string_view namespace_name) {
    return call_.caller->SeesEvents(namespace_name).value_or(false);
  };
  if (needs.defers_history) needs.history = 0;
  needs.follow = is_stream_ = options.follow && is_watched;
  if (options.follow && !(options.limit + options.after + options.offset).empty()) {
    return FailAs(ErrorKind::kUsage, "a stream has no pages");
  }
  if (options.follow && !(options.match.empty() && options.omitted.empty())) {
    return FailAs(ErrorKind::kUsage, "a stream takes neither `match` nor `omit`");
  }
  if (is_stream_) return FollowFor(needs, call_, services_);
  ASSIGN_OR_RETURN(const Pages::Place place, Pages::PlaceOf(options.after, Question()));
  ASSIGN_OR_RETURN(state::Cluster cluster, place.pin.empty() || needs.faults
                                               ? ClusterFor(needs, call_, services_)
                                               : services_.pages.Find(place.pin));
  // Faults are rows of the ledger, and are paged as such.
  if (!needs.faults) cluster_ = cluster;
  const Provenance& provenance = cluster.provenance();
  AddHeader("Xpuview-As-Of", FormatTime(provenance.as_of));
  if (command::IsStale(provenance.warnings)) AddUnique(warning_codes_, "stale");
  return std::make_unique<GivenSource>(std::move(cluster));
}

state::Cluster ServedContext::WithHistory(state::Cluster cluster, const state::Needs& needs) {
  state::Needs measured{.usage = needs.usage, .history = state::kUsualWindow};
  if (needs.usage) Complete(cluster, measured, call_, services_);
  return cluster;
}

Result<command::History> ServedContext::OpenHistory() {
  if (!services_.recorder->HasCaughtUp()) {
    ASSIGN_OR_RETURN(const std::optional<Time> observed, services_.ledger->LastObserved());
    if (!observed) return FailAs(ErrorKind::kNotReady, "the server has not read the cluster yet");
  }
  command::History history = HistoryFor(call_, services_);
  // Later pages of a report end where the first did.
  if (const auto place = Pages::PlaceOf(options_.after, Question()); place && !place->pin.empty()) {
    const std::optional<Time> first = ParseInt(Split(place->pin, '-')[0]);
    history.as_of = std::min(history.as_of, first.value_or(history.as_of));
  }
  SetAsOf(history);
  return history;
}

void ServedContext::SetAsOf(const command::History& history) {
  history_as_of_ = history.as_of;
  AddHeader("Xpuview-As-Of",
            FormatTime(std::min(history.as_of, history.stale_since.value_or(history.as_of))));
  std::erase(warning_codes_, "stale");
  if (command::IsStale(history.warnings)) warning_codes_.emplace_back("stale");
}

std::optional<view::ServerFacts> ServedContext::Server() {
  view::ServerFacts facts{.version = XPUVIEW_VERSION,
                          .cluster = services_.settings.server.cluster,
                          .is_recording = !services_.recorder->Trouble()};
  if (const auto version = services_.ledger->SchemaVersion()) facts.schema_version = *version;
  return facts;
}

std::string ServedContext::Question() const {
  std::string question = call_.request().path + '?';
  // Clients that keep parameters in a map send them in any order.
  http::Fields parameters = call_.parameters;
  std::stable_sort(parameters.begin(), parameters.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  for (const auto& [name, value] : parameters) {
    if (name != "limit" && name != "continue") {
      question += fmt::format("{}={}&", name, net::PercentEncode(value));
    }
  }
  return question;
}

Result<command::Page> ServedContext::PageOf(std::size_t rows) {
  constexpr std::size_t kMostRows = 1'000'000;
  constexpr std::int64_t kMostSkipped = 1'000'000'000;
  ASSIGN_OR_RETURN(const std::size_t limit, command::LimitOf(options_, rows, kMostRows));
  AddHeader("Xpuview-Total", std::to_string(rows));
  if (!options_.offset.empty()) {
    const std::int64_t offset = ParseInt(options_.offset).value_or(-1);
    if (offset < 0 || offset > kMostSkipped) {
      return FailAs(ErrorKind::kUsage, "the offset is a whole number from 0 to {}, not '{}'",
                    kMostSkipped, Excerpt(options_.offset));
    }
    if (!options_.after.empty()) {
      return FailAs(ErrorKind::kUsage, "a page is either at an `offset`, or goes on by `continue`");
    }
    const std::size_t first = std::min(static_cast<std::size_t>(offset), rows);
    return command::Page{first, std::min(limit, rows - first)};
  }
  ASSIGN_OR_RETURN(Pages::Place place, Pages::PlaceOf(options_.after, Question()));
  command::Page page{std::min(place.row, rows)};
  page.size = std::min(limit, rows - page.first);
  // The ledger cannot be kept as it was, so its pages hold only while it has as many rows.
  const std::string of_ledger = fmt::format("{}-{}", history_as_of_.value_or(0), rows);
  if (!cluster_ && !place.pin.empty() && !place.pin.ends_with(fmt::format("-{}", rows))) {
    return FailAs(ErrorKind::kExpired, "the list has changed since its first page; start again");
  }
  place.row = page.first + page.size;
  if (place.row == rows) return page;
  if (place.pin.empty()) {
    place.pin = cluster_ ? services_.pages.Pin(*cluster_, call_.caller->name()) : of_ledger;
  }
  page.next = Pages::TokenOf(place, Question());
  SetNext(page.next);
  return page;
}

void ServedContext::SetNext(const std::string& token) {
  if (!token.empty()) AddHeader("Xpuview-Next", token);
}

Result<std::vector<ledger::CardSpan>> ServedContext::Retire(const std::string& node,
                                                            const std::string& uuid) {
  if (const auto allowed = call_.caller->Operates(node); !allowed) {
    return call_.Refused(allowed.error());
  }
  ASSIGN_OR_RETURN(std::vector<ledger::CardSpan> spans,
                   services_.ledger->Retire(node, uuid, call_.caller->name()));
  services_.recorder->ShowMissing();
  Log(Level::kInfo, "missing cards were retired",
      {{"node", node}, {"uuid", uuid}, {"by", call_.caller->name()}});
  return spans;
}

Result<DeletionResult> ServedContext::Delete(const std::string& node, DeletionOrder order) {
  // Or a `dry-run` in it would be ignored.
  if (!Trim(call_.request().body).empty()) {
    return FailAs(ErrorKind::kUsage, "this route takes its parameters in the URL, and no body");
  }
  has_deleted_ = true;
  return CarryOut(node, std::move(order), call_, services_);
}

Result<std::vector<Fault>> ServedContext::ClearFaults(const ledger::FaultSearch& search) {
  const std::string& node = search.nodes.front();
  if (const auto allowed = call_.caller->Operates(node); !allowed) {
    return call_.Refused(allowed.error());
  }
  ASSIGN_OR_RETURN(std::vector<Fault> cleared,
                   services_.faults->Clear(search, call_.caller->name()));
  for (const Fault& fault : cleared) {
    Log(Level::kInfo, "a fault was cleared",
        {{"node", node}, {"id", std::to_string(fault.id)}, {"by", call_.caller->name()}});
  }
  return cleared;
}

Status ServedContext::Finish(const Status& outcome) {
  const ErrorKind kind = outcome ? ErrorKind::kFailed : outcome.error().kind;
  if (!has_begun_) RETURN_IF_ERROR(call_.RequireNoDoubt());
  if (around_.is_transcript) {
    // Without a last frame the command line takes it for a cut, and a follower comes back.
    if (!has_begun_ || (kind != ErrorKind::kStopped && kind != ErrorKind::kNotReady)) {
      if (options_.follow && kind == ErrorKind::kNotReady) return outcome;
      command::AppendFrame(body_,
                           outcome                     ? frame::kDone
                           : kind == ErrorKind::kUsage ? frame::kUsage
                                                       : frame::kFailed,
                           outcome ? "" : outcome.error().message);
    }
  } else if (!outcome && !has_begun_ &&
             !(has_printed_ && (kind == ErrorKind::kNotFound || has_deleted_))) {
    // A list says in its warnings which names it lacks, and a deletion has a result for each.
    return outcome;
  }
  if (has_begun_) {
    if (!body_.empty()) call_.exchange().Write(std::move(body_));
    call_.exchange().End();
    return {};
  }
  if (!warning_codes_.empty()) AddHeader("Xpuview-Warnings", Join(warning_codes_, ", "));
  call_.Reply(200, ContentType(), std::move(body_));
  return {};
}

}  // namespace xpuview::server
