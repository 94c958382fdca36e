#include "cli/inquiry.h"

#include <algorithm>

#include "base/text.h"
#include "cli/progress_line.h"
#include "cli/usage_options.h"
#include "net/proxy.h"

namespace xpuview::cli {
namespace {

using Subject = state::Needs::Subject;

Status CheckNamespace(std::string_view name) {
  constexpr std::size_t kLongest = 63;
  if (name.size() <= kLongest && std::all_of(name.begin(), name.end(), [](char c) {
        return IsDigit(c) || c == '-' || (c >= 'a' && c <= 'z');
      })) {
    return {};
  }
  return FailAs(ErrorKind::kUsage,
                "'{}' cannot be a namespace: one has lower-case letters, digits and dashes",
                Excerpt(name));
}

// Also as `kubectl get -o name` prints them: node/gpu-1.
Result<std::vector<std::string>> NamesOf(const Options& options, Subject subject) {
  std::vector<std::string> names;
  for (std::string_view name : options.names) {
    const std::string kind = subject == Subject::kNodes ? "node" : "pod";
    if (!ConsumePrefix(name, kind + '/')) ConsumePrefix(name, kind + "s/");
    if (name.empty()) return FailAs(ErrorKind::kUsage, "a name is empty");
    AddUnique(names, name);
  }
  return names;
}

}  // namespace

Result<std::unique_ptr<Inquiry>> Inquiry::Open(const Options& options, state::Needs needs,
                                               std::optional<settings::Settings> settings) {
  if (options.demo && !options.files.empty()) {
    return FailAs(ErrorKind::kUsage, "give --demo or -f, not both");
  }
  RETURN_IF_ERROR(CheckNamespace(options.namespace_name));
  ASSIGN_OR_RETURN(needs.names, NamesOf(options, needs.subject));
  ASSIGN_OR_RETURN(needs.selector, Selector::Parse(options.selector));
  if (needs.subject == Subject::kPods && !options.all_namespaces) {
    needs.namespace_name = options.namespace_name;
  }

  if (!settings) {
    ASSIGN_OR_RETURN(settings, SettingsOf(options));
  }
  needs.catalog = settings->catalog;
  state::UsageOptions usage;
  if (needs.usage) {
    ASSIGN_OR_RETURN(usage, UsageOptionsOf(options, *settings));
    needs.usage = !options.no_metrics;
  }

  auto inquiry = std::make_unique<Inquiry>();
  inquiry->needs_ = std::move(needs);
  if (options.demo) {
    inquiry->source_ = state::OpenDemo(inquiry->needs_);
  } else if (!options.files.empty()) {
    inquiry->source_ = state::OpenFiles(options.files, inquiry->needs_, inquiry->progress_);
  } else {
    RETURN_IF_ERROR(inquiry->Connect(options));
  }
  if (inquiry->needs_.usage) {
    inquiry->source_ = WithUsage(std::move(inquiry->source_), std::move(usage), inquiry->needs_,
                                 inquiry->credentials_);
  }
  if (options.follow && !inquiry->source_->IsLive()) {
    Terminal::Note("only a live cluster changes, so this prints once");
  }
  return inquiry;
}

Status Inquiry::Connect(const Options& options) {
  kube::ConnectionFlags flags = options.connection;
  if (!options.request_timeout.empty()) {
    const std::optional<Milliseconds> timeout = ParseDuration(options.request_timeout);
    if (!timeout) {
      return FailAs(ErrorKind::kUsage, "--request-timeout is a time such as 30s or 2m, not '{}'",
                    Excerpt(options.request_timeout));
    }
    flags.request_timeout = *timeout;
  }
  ASSIGN_OR_RETURN(kube::Connection connection, kube::LoadConnection(flags));
  if (!options.namespace_name.empty()) connection.default_namespace = options.namespace_name;
  if (needs_.subject == Subject::kPods && !options.all_namespaces) {
    needs_.namespace_name = connection.default_namespace;
  }
  needs_.follow = options.follow;
  credentials_ = std::make_shared<kube::Credentials>(std::move(connection));
  source_ = state::OpenApi({credentials_, options.consistent}, needs_, progress_);
  return {};
}

Result<state::Reading> Inquiry::Read() {
  if (std::exchange(has_read_, true)) return source_->Read();
  const ProgressLine line(progress_);
  return source_->Read();
}

bool ShowsUsage(const state::Cluster& cluster) {
  return cluster.usage() != nullptr && cluster.usage()->survey.attempted;
}

Status RequireNodes(const state::Cluster& cluster) {
  if (cluster.provenance().Of(Kind::kNode) != Coverage::kNone) return {};
  for (const Warning& warning : cluster.provenance().warnings) {
    if (warning.source == "nodes") {
      return Fail("cannot tell without the nodes: {}", warning.message);
    }
  }
  return Fail("cannot tell without the nodes");
}

Status RequireNamed(const std::vector<Warning>& warnings, const state::Needs& needs) {
  std::vector<std::string> missing;
  for (const Warning& warning : warnings) {
    if (warning.code == "not-found" &&
        (warning.source == "nodes") == (needs.subject == Subject::kNodes) &&
        std::count(needs.names.begin(), needs.names.end(), warning.object) > 0) {
      AddUnique(missing, warning.object);
    }
  }
  return missing.empty() ? Status() : Fail("no answer for {}", Join(missing, ", "));
}

Result<std::vector<std::string>> ListOf(const std::vector<std::string>& values,
                                        std::string_view flag) {
  std::vector<std::string> list;
  for (const std::string& value : values) {
    for (const std::string_view piece : Split(value, ',')) {
      if (Trim(piece).empty()) return FailAs(ErrorKind::kUsage, "a value of {} is empty", flag);
      AddUnique(list, Trim(piece));
    }
  }
  return list;
}

Result<settings::Settings> SettingsOf(const Options& options) {
  const std::string path =
      options.settings.empty() ? net::ProcessEnvironment("XPUVIEW_SETTINGS") : options.settings;
  return path.empty() ? settings::Settings() : settings::LoadSettings(path);
}

Result<view::HardwareFilter> HardwareOf(const Options& options) {
  view::HardwareFilter filter;
  ASSIGN_OR_RETURN(filter.models, ListOf(options.models, "--model"));
  ASSIGN_OR_RETURN(filter.vendors, ListOf(options.vendors, "--vendor"));
  return filter;
}

Result<render::Style> StyleOf(const Options& options) {
  const std::optional<render::Format> format =
      render::ParseFormat(options.output.empty() ? "table" : options.output);
  if (!format) {
    return FailAs(ErrorKind::kUsage, "there is no output format '{}'. The formats are: {}",
                  Excerpt(options.output), Join(render::kFormatNames, ", "));
  }
  return render::Style{*format, !options.no_headers, Terminal::HasColour()};
}

}  // namespace xpuview::cli
