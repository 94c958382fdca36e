#include "kube/file/sniff.h"

#include <algorithm>

#include "base/text.h"
#include "kube/decode/object_reader.h"

namespace xpuview::kube {
namespace {

// YAML's flow style starts with brackets too, but leaves its keys bare.
bool LooksLikeJson(std::string_view text) {
  while (ConsumePrefix(text, "[")) text = Trim(text);
  if (text.empty() || text.starts_with(']')) return true;
  if (!ConsumePrefix(text, "{")) return false;
  text = Trim(text);
  return text.empty() || text.starts_with('"') || text.starts_with('}');
}

bool IsTableHeader(std::string_view line) {
  ConsumePrefix(line, "| ");
  return (line.starts_with("NAME") && line.find_first_of(" \t,") != std::string_view::npos &&
          !Contains(line, ":"));
}

// A row of `kubectl get nodes` or `get pods` with --no-headers.
bool IsTableRow(std::string_view line) {
  return !Contains(line, ":") && !line.starts_with('#') &&
         (Contains(line, "  Ready") || Contains(line, "  NotReady") ||
          Contains(line, "  Running  ") || Contains(line, "  Pending  "));
}

bool IsKubectlMessage(std::string_view line) {
  const bool is_log_line = line.size() > 6 && Contains("IWEF", line.substr(0, 1)) &&
                           std::all_of(line.begin() + 1, line.begin() + 5, IsDigit) &&
                           line[5] == ' ';
  return is_log_line || line.starts_with("Error from server") || line.starts_with("error: ") ||
         line.starts_with("Warning: ") || line.starts_with("No resources found") ||
         line.starts_with("The connection to the server") ||
         line.starts_with("Unable to connect to the server");
}

}  // namespace

Result<Syntax> Sniff(std::string_view start) {
  start = start.substr(0, kSniffBytes);
  if (start.starts_with("k8s") && start.size() > 3 && start[3] == '\0') {
    return NotObjects("the API server's protobuf");
  }
  if (start.find('\0') != std::string_view::npos || start.starts_with("BZh")) {
    return Fail(
        "this is not text. If it is an archive (tar, zip, xz, zstd), unpack it first. If it joins "
        "files of different encodings, give each with its own -f");
  }
  const std::string_view text = Trim(start);
  if (LooksLikeJson(text)) return Syntax::kJson;

  const std::vector<std::string_view> lines = Split(text, '\n');
  const std::string_view first = Trim(lines[0]);
  // A pasted table often comes with the prompt and command above it.
  const std::string_view second = lines.size() > 1 ? Trim(lines[1]) : "";
  if (IsTableHeader(first) || IsTableHeader(second) || IsTableRow(first)) {
    return NotObjects("a table as kubectl prints it");
  }
  if (first.starts_with("Name:  ") || second.starts_with("Name:  ")) {
    return NotObjects("the output of `kubectl describe`");
  }
  if (first.starts_with("```") || first.starts_with("//")) {
    return Fail("line 1 is a comment or a Markdown fence, not data: '{}'. Remove it",
                Excerpt(first));
  }
  if (IsKubectlMessage(first) || first.starts_with("$ ")) {
    return Fail(
        "line 1 is not data but terminal output: '{}'. Remove it, or save the objects again "
        "without 2>&1: kubectl get nodes,pods -A -o json > cluster.json",
        Excerpt(first));
  }
  return Syntax::kYaml;
}

}  // namespace xpuview::kube
