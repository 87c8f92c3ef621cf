#include "ir/diagnostic.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/cord.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "ir/location.h"

namespace lamina::ir {
namespace {

constexpr std::string_view kPayload = "lamina/location";
// How much of a long line is shown on each side of the caret.
constexpr size_t kContext = 100;

bool StartsCharacter(char byte) { return (byte & 0xc0) != 0x80; }

size_t Characters(std::string_view text) {
  return std::ranges::count_if(text, StartsCharacter);
}

}  // namespace

absl::Status UserError(Location where, std::string_view cause,
                       std::string_view remedy) {
  absl::Status status =
      absl::InvalidArgumentError(absl::StrCat(cause, "\nnote: ", remedy));
  status.SetPayload(kPayload,
                    absl::Cord(absl::StrCat(where.offset, " ", where.length)));
  return status;
}

Location LocationOf(const absl::Status& status) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(
      std::string(status.GetPayload(kPayload).value_or(absl::Cord())), ' ');
  Location where;
  const bool found = absl::SimpleAtoi(parts.first, &where.offset) &&
                     absl::SimpleAtoi(parts.second, &where.length);
  return found ? where : Location{};
}

std::string RenderDiagnostic(const absl::Status& status, std::string_view file,
                             std::string_view text, std::string_view severity) {
  const Location where = LocationOf(status);
  if (!where.known()) return absl::StrCat(severity, ": ", status.message());

  const size_t offset = std::min<size_t>(where.offset, text.size());
  std::string_view before = text.substr(0, offset);
  int line = 1;
  for (size_t i = 0; i < offset; ++i) {
    line += text[i] == '\n' || (text[i] == '\r' && text.substr(i, 2) != "\r\n");
  }
  before.remove_prefix(before.find_last_of("\r\n") + 1);
  if (before.starts_with("\xef\xbb\xbf")) before.remove_prefix(3);
  const size_t column = Characters(before) + 1;
  std::string_view after = text.substr(offset);
  after = after.substr(0, after.find_first_of("\r\n"));

  while (before.size() > kContext ||
         (!before.empty() && !StartsCharacter(before.front()))) {
    before.remove_prefix(1);
  }
  size_t shown = std::min(after.size(), kContext);
  while (shown < after.size() && !StartsCharacter(after[shown])) ++shown;
  after = after.substr(0, shown);

  // Tabs are kept, so that the caret lines up however wide they are shown.
  std::string caret;
  for (const char byte : before) {
    if (StartsCharacter(byte)) caret += byte == '\t' ? '\t' : ' ';
  }
  caret += '^';
  caret.append(
      std::max<size_t>(Characters(after.substr(0, where.length)), 1) - 1, '~');

  const std::string_view message = status.message();
  const size_t cause_end = std::min(message.find('\n'), message.size());
  return absl::StrCat(file, ":", line, ":", column, ": ", severity, ": ",
                      message.substr(0, cause_end), "\n", before, after, "\n",
                      caret, message.substr(cause_end));
}

}  // namespace lamina::ir
