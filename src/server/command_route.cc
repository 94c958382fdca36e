// The routes that run a command, whose flags are their parameters.
#include "command/transcript.h"
#include "server/served_context.h"

namespace xpuview::server {
namespace {

Result<ServedContext::Surroundings> SurroundingsOf(const Call& call) {
  ServedContext::Surroundings around;
  around.is_transcript = call.request().Header("accept") == command::kTranscriptType;
  around.colour = call.Parameter(command::kColourParameter) == "true";
  around.home_namespace = call.Parameter(command::kHomeParameter).value_or("");
  if (const auto name = call.Parameter(command::kLocalZoneParameter)) {
    ASSIGN_OR_RETURN(around.zone, Zone::Parse(*name));
  }
  return around;
}

Result<command::Options> OptionsOf(const command::Command& command, const Call& call,
                                   bool is_transcript) {
  std::vector<std::string> known;
  std::vector<std::string> repeatable = {"name"};
  const bool is_fit = (command.groups & command::kFitGroup) != 0;
  const bool has_manifest = is_fit && call.request().method == "POST";
  const bool names_file =
      (command.groups & command::kSavingGroup) != 0 || (is_fit && !has_manifest);
  if (!command.arguments.empty() && (is_transcript || !names_file)) known.emplace_back("name");
  for (const command::Flag& flag : command::Flags()) {
    if (!IsParameter(flag, command)) continue;
    if (is_transcript || (flag.group & command.unpublished) == 0) known.emplace_back(flag.name);
    if (IsRepeatable(flag)) repeatable.emplace_back(flag.name);
  }
  if (has_manifest && !is_transcript) std::erase(known, "request");
  if (is_transcript) {
    for (const auto name :
         {command::kColourParameter, command::kLocalZoneParameter, command::kHomeParameter}) {
      known.emplace_back(name);
    }
  }
  RETURN_IF_ERROR(call.AllowOnly(known, repeatable));
  command::Options options{.output = "json"};
  for (const auto& [name, value] : call.parameters) {
    if (name == "name") options.names.push_back(value);
    if (const command::Flag* flag = command::FindFlag("--" + name)) {
      RETURN_IF_ERROR(Store(*flag, value.empty() && flag->value.empty() ? "true" : value, options));
    }
  }
  if (has_manifest) options.manifest = call.request().body;
  if (options.output.empty()) options.output = "json";
  return options;
}

}  // namespace

Status ServeCommand(const command::Command& command, Call& call, Services& services) {
  ASSIGN_OR_RETURN(const ServedContext::Surroundings around, SurroundingsOf(call));
  ASSIGN_OR_RETURN(const command::Options options, OptionsOf(command, call, around.is_transcript));
  ServedContext context(options, around, call, services);
  return context.Finish(command.run(options, context));
}

}  // namespace xpuview::server
