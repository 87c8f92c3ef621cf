#include "selectors/resolver.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "ir/diagnostic.h"
#include "ir/location.h"
#include "ir/program.h"
#include "ir/status_macros.h"
#include "ir/target.h"
#include "selectors/grammar.h"
#include "selectors/mode.h"

namespace lamina::selectors {
namespace {

// How much of a long string is shown on each side of the caret.
constexpr int kContext = 60;

absl::StatusOr<Mode> ParseEntry(std::string_view text,
                                const ir::Options& options,
                                const ir::Target& target) {
  LAMINA_ASSIGN_OR_RETURN(Mode mode, ParseMode(text));
  for (const Pass& pass : mode.passes) {
    if (pass.type == Pass::Type::kAutomatic && !target.is_gpu()) {
      return ir::UserError(
          pass.where, "cire-mode 'automatic' is not supported on a CPU",
          "it counts a GPU's registers; use --target cuda, or write 'any' or "
          "a selector");
    }
    if (pass.type == Pass::Type::kSelector && options.expand.value) {
      return ir::UserError(
          pass.where,
          "a cire-mode selector needs unexpanded derivatives, but 'expand' is "
          "True",
          "set 'expand': False, which is the default");
    }
  }
  return mode;
}

// `text` on one line and a caret under `where` on the next.
std::string Underlined(std::string_view text, ir::Location where) {
  const int start = std::max(where.offset - kContext, 0);
  const size_t column = where.offset - start;
  std::string line(text.substr(start, column + kContext));
  // One column for each byte, so that the caret lines up.
  for (char& byte : line) {
    if (!absl::ascii_isprint(byte))
      byte = absl::ascii_isspace(byte) ? ' ' : '?';
  }
  return absl::StrCat(
      line, "\n", std::string(column, ' '), "^",
      std::string(std::clamp(where.length, 1, kContext) - 1, '~'));
}

// Turns a location within `mode` into one that the user can find.
absl::Status Relocate(const absl::Status& fault,
                      const ir::Located<std::string>& mode) {
  const std::pair<std::string_view, std::string_view> message =
      absl::StrSplit(fault.message(), absl::MaxSplits("\nnote: ", 1));
  const auto& [cause, remedy] = message;
  ir::Location where = ir::LocationOf(fault);
  if (!mode.where.known()) {
    return ir::UserError(
        {}, absl::StrCat(cause, "\n", Underlined(mode.value, where)), remedy);
  }
  where.offset += mode.where.offset;
  return ir::UserError(where, cause, remedy);
}

}  // namespace

absl::StatusOr<ModeTuple> ModeTuple::Parse(const ir::Options& options,
                                           const ir::Target& target) {
  ModeTuple tuple;
  for (const ir::Located<std::string>& text : options.cire_modes) {
    absl::StatusOr<Mode> mode = ParseEntry(text.value, options, target);
    if (!mode.ok()) return Relocate(mode.status(), text);
    tuple.modes_.push_back(
        {.value = *std::move(mode),
         .where = {.offset = text.where.offset,
                   .length = static_cast<int>(text.value.size())}});
  }
  return tuple;
}

const ir::Located<Mode>* ModeTuple::ForCluster(int cluster) const {
  if (modes_.empty()) return nullptr;
  return &modes_[std::min<size_t>(cluster, modes_.size() - 1)];
}

std::optional<absl::Status> ModeTuple::UnusedEntries(int clusters) const {
  std::vector<std::string> unused;
  for (size_t i = clusters; i < modes_.size(); ++i) {
    unused.push_back(absl::StrCat("'", ToString(modes_[i].value), "'"));
  }
  if (unused.empty()) return std::nullopt;
  return ir::UserError(
      modes_[clusters].where,
      absl::StrCat("unused cire-mode ",
                   unused.size() == 1 ? "entry " : "entries ",
                   absl::StrJoin(unused, ", "), ": the program has ", clusters,
                   clusters == 1 ? " cluster" : " clusters"),
      "a tuple gives one entry to each cluster; for several passes on one "
      "cluster, join them with commas in one string");
}

}  // namespace lamina::selectors
