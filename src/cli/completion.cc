// The shells' scripts only pass the words to `xpuview __complete`, so they never go out of date.
#include "cli/commands.h"

namespace xpuview::cli {
namespace {

// bash also cuts words at `=` and `:`, so they are cut again here, at blanks alone.
constexpr std::string_view kBash = R"bash(# bash completion for xpuview
_xpuview() {
  local line=${COMP_LINE:0:COMP_POINT} words answer offer
  read -ra words <<<"$line"
  [[ $line != *[[:space:]] ]] || words+=("")
  words=("${words[@]//[\"\']/}")
  words=("${words[@]/#\~\//$HOME/}")
  COMPREPLY=()
  answer=$("${words[0]}" __complete "${words[@]:1}" 2>/dev/null </dev/null)
  if [[ $answer == :files ]]; then
    compopt -o default
    return
  fi
  local last=${words[${#words[@]} - 1]}
  local kept=${last%"${last##*[=:]}"}
  while IFS= read -r offer; do
    [[ -z $offer ]] || COMPREPLY+=("$(printf %q "${offer#"$kept"}" | sed 's/\\,/,/g')")
  done <<<"$answer"
}
complete -F _xpuview xpuview
)bash";

constexpr std::string_view kZsh = R"zsh(#compdef xpuview
_xpuview() {
  local -a typed offers
  typed=("${(@Q)words[1,CURRENT]}")
  typed=("${(@)typed/#\~\//$HOME/}")
  offers=(${(f)"$("${typed[1]}" __complete "${(@)typed[2,-1]}" 2>/dev/null </dev/null)"})
  if [[ $offers[1] == :files ]]; then
    compset -P '-*='
    _files
  else
    compadd -- "${offers[@]}"
  fi
}
if [[ $funcstack[1] == _xpuview ]]; then _xpuview "$@"; else compdef _xpuview xpuview; fi
)zsh";

Status RunCompletion(const Options& options, Context& context) {
  if (options.names == std::vector<std::string>{"bash"}) return context.Print(kBash);
  if (options.names == std::vector<std::string>{"zsh"}) return context.Print(kZsh);
  return FailAs(ErrorKind::kUsage, "name one shell: bash or zsh");
}

}  // namespace

Command CompletionCommand() {
  return {.name = "completion",
          .arguments = "bash|zsh",
          .summary = "Print a shell's completion script",
          .examples =
              "  source <(xpuview completion bash)  # in ~/.bashrc\n"
              "  source <(xpuview completion zsh)   # in ~/.zshrc, after compinit\n",
          .offer = Offer::kShells,
          .run = RunCompletion};
}

}  // namespace xpuview::cli
