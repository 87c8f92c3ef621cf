#include "frontend/places.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "frontend/limits.h"
#include "frontend/suggest.h"
#include "ir/diagnostic.h"
#include "ir/location.h"
#include "ir/program.h"

namespace lamina::frontend {
namespace {

// What ir::UserError puts between a cause and its remedy.
constexpr std::string_view kRemedyMark = "\nnote: ";

}  // namespace

Places::Places(std::string_view file, std::string_view text)
    : files_{{std::string(file), std::string(text)}},
      end_(static_cast<int>(text.size()) + 1) {}

int Places::AddFile(std::string name, std::string text) {
  files_.push_back({std::move(name), std::move(text)});
  return static_cast<int>(files_.size()) - 1;
}

absl::StatusOr<int> Places::Open(int file, ir::Location part,
                                 std::string_view function,
                                 ir::Location cause) {
  if (part.length >= kMaxWhole - end_) {
    return ir::UserError(cause, "the calls expand to more than 2 GiB of text",
                         "make fewer calls, or store a part in a field");
  }
  ranges_.push_back(
      {end_, end_ - part.offset, file, std::string(function), cause});
  end_ += part.length + 1;
  return ranges_.back().shift;
}

const Places::Range& Places::RangeOf(ir::Location where) const {
  return *std::prev(std::ranges::upper_bound(ranges_, std::max(where.offset, 0),
                                             {}, &Range::begin));
}

ir::Location Places::InProgram(ir::Location where) const {
  while (RangeOf(where).file != kProgram) where = RangeOf(where).cause;
  return Shifted(where, -RangeOf(where).shift);
}

void Places::MoveIntoProgram(ir::Program& program) const {
  const auto move = [this](auto& item) {
    if constexpr (requires { item.where; }) item.where = InProgram(item.where);
  };
  move(program.grid);
  std::ranges::for_each(program.parameters, move);
  std::ranges::for_each(program.fields, move);
  std::ranges::for_each(program.points, move);
  std::ranges::for_each(program.regions, move);
  std::ranges::for_each(program.reductions, move);
  std::ranges::for_each(program.series, move);
  std::ranges::for_each(program.attributes, move);
  for (ir::Statement& statement : program.statements)
    std::visit(move, statement);
}

std::string Places::Note(ir::Location where, std::string_view words) const {
  const Range& range = RangeOf(where);
  const File& file = files_[range.file];
  const std::string note = ir::RenderDiagnostic(
      ir::UserError(Shifted(where, -range.shift), words, ""), file.name,
      file.text, "note");
  return "\n" + note.substr(0, note.size() - kRemedyMark.size());
}

absl::Status Places::Explain(const absl::Status& fault) const {
  const ir::Location origin = ir::LocationOf(fault);
  if (!RangeOf(origin).cause.known()) return fault;
  std::string notes;
  // The diagnostic's own heading shows a first place that is in the program.
  if (const Range& range = RangeOf(origin); range.file != kProgram) {
    notes = Note(origin, range.function.empty()
                             ? "in this imported file"
                             : "in the body of " + Quote(range.function));
  }
  for (const Range* range = &RangeOf(origin); range->cause.known();
       range = &RangeOf(range->cause)) {
    notes +=
        Note(range->cause, range->function.empty()
                               ? "imported here"
                               : Quote(range->function) + " is called here");
  }
  return Relocated(fault, InProgram(origin), notes);
}

absl::Status Relocated(const absl::Status& fault, ir::Location where,
                       std::string_view notes) {
  const std::pair<std::string_view, std::string_view> parts =
      absl::StrSplit(fault.message(), absl::MaxSplits(kRemedyMark, 1));
  return ir::UserError(where, parts.first, absl::StrCat(parts.second, notes));
}

}  // namespace lamina::frontend
