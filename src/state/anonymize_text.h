// Anonymizes the text of schemes' records. Only what is known to be harmless stays.
#pragma once

#include <string>
#include <string_view>

#include "model/records.h"
#include "state/aliases.h"

namespace xpuview::state {

// Whether it has so many hex digits in a row, but for dashes, that it is a UUID or a serial number.
bool LooksLikeId(std::string_view word);

// The word itself if it is made of short numbers and the schemes' own terms, as `Ascend910-3` is.
// Else a stand-in, which keeps any short numbers at its end.
std::string HiddenWord(std::string_view word, Aliases& aliases);

// The value of an annotation or a ConfigMap's key, which parses as the original does.
std::string HiddenRecord(std::string_view key, std::string_view text, Aliases& aliases);

// What is left is as grave, and of the same cards.
void HideTrouble(Trouble& trouble, Aliases& aliases);

inline constexpr std::string_view kLeftOut = "(text left out)";

// A reason such as CrashLoopBackOff or Init:0/2. Anyone who may write a status can put text there.
std::string PlainReason(const std::string& reason);

}  // namespace xpuview::state
