#include "cli/manual.h"

#include "base/text.h"
#include "cli/help.h"

namespace xpuview::cli {
namespace {

constexpr std::string_view kManualHead = ".TH XPUVIEW 1 \"\" \"xpuview " XPUVIEW_VERSION
                                         R"roff(" "User Commands"
.nr HY 0
.nh
.ad l
.SH NAME
xpuview, kubectl-xpuview \- show who holds the GPUs and NPUs of a Kubernetes cluster
.SH SYNOPSIS
.B xpuview
.I COMMAND
[flags]
.br
.B kubectl xpuview
.I COMMAND
[flags]
.SH DESCRIPTION
xpuview shows who holds the cards of a cluster, how busy they are, and what is really free.
It reads the API server or saved files, and Prometheus or the vendors' exporters.
What it cannot know it prints as N/A, never as 0.
To try it without a cluster, add
.BR \-\-demo .
.PP
Flags may come before, between or after a command's words.
Under kubectl they must come after
.BR xpuview .
)roff";

constexpr std::string_view kManualTail = R"roff(.SH ENVIRONMENT
.TP
.B KUBECONFIG
The kubeconfig files, as for kubectl.
.TP
.B XPUVIEW_ENDPOINT
A running server, which commands ask and an agent reports to.
.TP
.BR XPUVIEW_TOKEN ", " XPUVIEW_CA
A bearer token for that server, and a file that says who signed its certificate.
.TP
.B XPUVIEW_DB
The ledger, as a file or a PostgreSQL URL.
.TP
.B XPUVIEW_SETTINGS
The settings file.
.TP
.B XPUVIEW_COLLECTORS
The only collectors that an agent runs, between commas.
.TP
.B XPUVIEW_DRIVER_TIMEOUT
How long a driver may take to answer, such as 30s.
.TP
.B XPUVIEW_CONSOLE_DIR
A folder from which to serve the console, in place of the one that is built in.
.TP
.BR HTTPS_PROXY ", " HTTP_PROXY ", " NO_PROXY
The proxy to use, and for which hosts not to.
.TP
.B NO_COLOR
If it is not empty, nothing is coloured.
.SH FILES
.TP
.I \(ti/.kube/config
The kubeconfig, unless another is named.
.TP
.I \(ti/.local/state/xpuview/
The server's ledgers, one for each cluster, unless another is named.
$XDG_STATE_HOME moves this folder.
.TP
.I /var/lib/xpuview/
The agent's own files.
.SH "EXIT STATUS"
.TP
.B 0
Answered, perhaps with warnings.
.TP
.B 1
Failed, or an object given by name does not exist.
.TP
.B 2
Wrong usage.
.TP
.BR 3 ", " 4
Of
.BR fit :
no; cannot tell.
.SH "SEE ALSO"
.BR kubectl (1)
.PP
The full manual starts at
.IR share/doc/xpuview/README.md ,
under the same prefix as this page.
)roff";

// Text that roff shows as it is, so that it can be pasted into a shell. It may start a line.
std::string Roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) {
    switch (c) {
      case '\\':
        escaped += "\\e";
        break;
      case '-':
        escaped += "\\-";
        break;
      case '\'':
        escaped += "\\(aq";
        break;
      case '`':
        escaped += "\\(ga";
        break;
      case '~':
        escaped += "\\(ti";
        break;
      case '^':
        escaped += "\\(ha";
        break;
      default:
        escaped += c;
    }
  }
  return escaped;
}

std::string FlagEntries(command::Groups groups) {
  std::string page;
  for (const Flag* flag : ShownFlags(groups)) {
    page += ".TP\n";
    if (flag->letter != 0) page += fmt::format("\\fB\\-{}\\fR, ", flag->letter);
    page += fmt::format("\\fB\\-\\-{}\\fR", Roff(flag->name));
    if (!flag->value.empty()) page += fmt::format(" \\fI{}\\fR", Roff(flag->value));
    page += fmt::format("\n{}\n", Roff(flag->help));
  }
  return page;
}

std::string CommandEntry(const Command& command) {
  std::string page = fmt::format(".SS \"xpuview {}{}{}\"\n{}.\n", Roff(command.name),
                                 command.arguments.empty() ? "" : " ", Roff(command.arguments),
                                 Roff(command.summary));
  if (!command.aliases.empty()) {
    page += fmt::format("Also spelt: {}.\n",
                        Roff(Join({command.aliases.begin(), command.aliases.end()}, ", ")));
  }
  std::vector<std::string> shared;
  for (const SharedFlags& flags : kSharedFlags) {
    if ((command.groups & flags.group) != 0) shared.emplace_back(flags.name);
  }
  if (!shared.empty()) page += fmt::format("Shared flags: {}.\n", Join(shared, ", "));
  page += FlagEntries(OwnGroups(command) & ~command::kGeneralGroup) + ".PP\n.EX\n";
  for (const std::string_view line : Split(command.examples, '\n')) {
    if (!line.empty()) page += Roff(line) + '\n';
  }
  return page + ".EE\n";
}

}  // namespace

std::string ManualPage() {
  std::string page = fmt::format("{}.SH COMMANDS\n", kManualHead);
  for (const Command& command : Commands()) page += CommandEntry(command);
  page += ".SH \"SHARED FLAGS\"\n.SS \"Of every command\"\n" + FlagEntries(command::kGeneralGroup);
  for (const SharedFlags& flags : kSharedFlags) {
    page += fmt::format(".SS \"{}{}\"\n{}", flags.name, flags.remark, FlagEntries(flags.group));
  }
  return page.append(kManualTail);
}

}  // namespace xpuview::cli
