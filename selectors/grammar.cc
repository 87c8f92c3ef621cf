#include "selectors/grammar.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "ir/diagnostic.h"
#include "ir/location.h"
#include "ir/status_macros.h"
#include "re2/re2.h"
#include "selectors/mode.h"

namespace lamina::selectors {
namespace {

constexpr LazyRE2 kAtom = {"([xyz])([0-9]*)"};
constexpr LazyRE2 kDigits = {"[0-9]+"};
constexpr LazyRE2 kWord = {"[A-Za-z0-9_-]{3,}"};
constexpr LazyRE2 kRepetition = {R"(\(([ -'*-~]*)\)\s*:\s*([0-9]+))"};

constexpr size_t kMaxQuotedBytes = 40;
// The most copies that a remedy writes out.
constexpr int kMaxShownRepeats = 4;

std::string Quoted(std::string_view part) {
  return absl::StrCat("'", absl::CHexEscape(part.substr(0, kMaxQuotedBytes)),
                      part.size() > kMaxQuotedBytes ? "...'" : "'");
}

// Every `part` below is a view into the mode string, which gives its offset.
class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  absl::StatusOr<Mode> Parse() const {
    if (text_.size() > kMaxModeBytes) {
      return Error(
          text_.substr(kMaxModeBytes, 1),
          absl::StrCat("cire-mode is longer than ", kMaxModeBytes, " bytes"),
          "use fewer passes or entries");
    }
    LAMINA_RETURN_IF_ERROR(RefuseParentheses());
    Mode mode;
    for (const std::string_view piece : absl::StrSplit(text_, ',')) {
      const std::string_view part = absl::StripAsciiWhitespace(piece);
      if (mode.passes.size() == kMaxPasses) {
        return Error(
            part,
            absl::StrCat("cire-mode has more than ", kMaxPasses, " passes"),
            "use fewer passes");
      }
      LAMINA_ASSIGN_OR_RETURN(Pass pass, ParsePass(part));
      mode.passes.push_back(std::move(pass));
    }
    for (const Pass& pass : mode.passes) {
      if (pass.type == Pass::Type::kUnsplit && mode.passes.size() > 1) {
        return ir::UserError(
            pass.where, "1pass cannot be combined with other passes",
            "1pass must be a cluster's whole mode; remove it, or give each "
            "cluster its own mode with a tuple such as ('1pass', 'x:stag')");
      }
    }
    return mode;
  }

 private:
  ir::Location Locate(std::string_view part) const {
    return {.offset = static_cast<int>(part.data() - text_.data()),
            .length = static_cast<int>(part.size())};
  }

  absl::Status Error(std::string_view part, std::string_view cause,
                     std::string_view remedy) const {
    return ir::UserError(Locate(part), cause, remedy);
  }

  absl::Status RefuseParentheses() const {
    const size_t start = text_.find_first_of("()");
    if (start == std::string_view::npos) return absl::OkStatus();
    const std::string_view from = text_.substr(start);
    std::string_view rest = from;
    std::string_view passes;
    std::string_view digits;
    if (!RE2::Consume(&rest, *kRepetition, &passes, &digits)) {
      return Error(from.substr(0, 1), "parentheses are not part of cire-mode",
                   "write each pass explicitly, separated by commas");
    }
    int count = 0;
    const bool show = absl::SimpleAtoi(digits, &count) && count >= 1 &&
                      count <= kMaxShownRepeats;
    const std::vector<std::string_view> copies(
        show ? count : 2, absl::StripAsciiWhitespace(passes));
    return Error(
        from.substr(0, from.size() - rest.size()),
        "the repetition (mode):N is not accepted in cire-mode",
        absl::StrCat("write each pass explicitly: '",
                     absl::StrJoin(copies, ","), show ? "'" : ",...'"));
  }

  absl::StatusOr<Pass> ParsePass(std::string_view part) const {
    if (part.empty()) {
      return Error(part, "empty pass in cire-mode",
                   text_.find(',') == std::string_view::npos
                       ? "write a selector such as x|y, or 1pass for no "
                         "extraction"
                       : "remove the extra comma, or write a selector there");
    }
    if (const size_t space = part.find_first_of(" \t\r\n\f\v");
        space != std::string_view::npos) {
      return Error(part.substr(space, 1),
                   "whitespace inside a pass of cire-mode",
                   "remove it, or put a comma between passes");
    }
    const size_t colon = part.find(':');
    const std::string_view head = part.substr(0, colon);
    Pass pass = {.where = Locate(part)};
    for (const Pass::Type preset :
         {Pass::Type::kAny, Pass::Type::kAutomatic, Pass::Type::kUnsplit}) {
      if (head == Name(preset)) pass.type = preset;
    }
    if (pass.type == Pass::Type::kSelector) {
      LAMINA_ASSIGN_OR_RETURN(pass.selector.entries, ParseEntries(head));
    }
    if (colon != std::string_view::npos) {
      LAMINA_RETURN_IF_ERROR(ParseSuffixes(part.substr(colon + 1), pass));
    }
    return pass;
  }

  absl::StatusOr<std::vector<Entry>> ParseEntries(std::string_view part) const {
    std::vector<Entry> entries;
    for (const std::string_view piece : absl::StrSplit(part, '|')) {
      LAMINA_ASSIGN_OR_RETURN(Entry entry, ParseEntry(piece));
      entries.push_back(std::move(entry));
    }
    std::ranges::sort(entries);
    entries.erase(std::ranges::unique(entries).begin(), entries.end());
    return entries;
  }

  absl::StatusOr<Entry> ParseEntry(std::string_view part) const {
    if (part.empty()) {
      return Error(part, "empty entry in a cire-mode selector",
                   "name an axis here: x, y or z");
    }
    Entry entry;
    for (std::string_view rest = part; !rest.empty();) {
      std::string_view axis;
      std::string_view digits;
      if (!RE2::Consume(&rest, *kAtom, &axis, &digits)) {
        return NotAnAtom(part, rest);
      }
      if (entry.size() == kMaxEntryAtoms) {
        return Error(axis,
                     absl::StrCat("an entry of cire-mode nests more than ",
                                  kMaxEntryAtoms, " stencils"),
                     "extract a deep nest in several passes");
      }
      Atom atom = {.axis = axis.front() - 'x'};
      if (!digits.empty()) {
        LAMINA_ASSIGN_OR_RETURN(atom.order, ParseNumber(digits, "order"));
      }
      if (atom.order == 0) {
        return Error(
            digits, "a differential order in cire-mode must be positive",
            absl::StrCat("select interpolations with ", axis, ":interp"));
      }
      entry.push_back(atom);
    }
    std::ranges::sort(entry);
    return entry;
  }

  absl::Status NotAnAtom(std::string_view entry, std::string_view rest) const {
    if (rest.size() == entry.size() && RE2::FullMatch(entry, *kWord)) {
      return Error(
          entry, absl::StrCat(Quoted(entry), " is not a selector in cire-mode"),
          "a pass is a selector on the axes x, y and z, such as x|y2:center, "
          "or one of the presets any, automatic and 1pass on its own");
    }
    const std::string_view letter = rest.substr(0, 1);
    return Error(letter,
                 absl::StrCat(absl::ascii_isalpha(letter.front())
                                  ? "unknown axis "
                                  : "unexpected character ",
                              Quoted(letter), " in cire-mode"),
                 "the axes are x, y and z, each with an optional order after "
                 "it, as in x|xy2");
  }

  absl::StatusOr<int> ParseNumber(std::string_view digits,
                                  std::string_view what) const {
    int number = 0;
    if (!absl::SimpleAtoi(digits, &number) || number > kMaxNumber) {
      return Error(digits,
                   absl::StrCat("the ", what, " ", Quoted(digits),
                                " in cire-mode is too large"),
                   absl::StrCat("the largest is ", kMaxNumber));
    }
    return number;
  }

  absl::Status ParseSuffixes(std::string_view part, Pass& pass) const {
    if (const size_t bar = part.find('|'); bar != std::string_view::npos) {
      return Error(part.substr(bar, 1),
                   "a suffix in cire-mode must follow the complete selector",
                   "write x|y:stag for one pass, or x:stag,y:center for two");
    }
    const std::vector<std::string_view> suffixes = absl::StrSplit(part, ':');
    LAMINA_RETURN_IF_ERROR(ParseSuffix(suffixes.front(), pass));
    if (suffixes.size() == 1) return absl::OkStatus();
    LAMINA_RETURN_IF_ERROR(ParseSuffix(suffixes[1], pass));
    if (pass.threshold && pass.selector.kind != Kind::kUntyped) {
      return Error(
          suffixes[1],
          "a pass of cire-mode cannot have both a kind and a threshold",
          "keep one of them; a number is a register threshold, so to "
          "repeat a pass, write it again after a comma");
    }
    return Error(suffixes[1], "a pass of cire-mode takes only one suffix",
                 "keep one, or write two passes separated by a comma");
  }

  absl::Status ParseSuffix(std::string_view part, Pass& pass) const {
    if (RE2::FullMatch(part, *kDigits)) {
      LAMINA_ASSIGN_OR_RETURN(pass.threshold, ParseNumber(part, "threshold"));
      return absl::OkStatus();
    }
    if (pass.type != Pass::Type::kSelector) {
      return Error(part,
                   absl::StrCat(Quoted(part), " is not a register threshold"),
                   absl::StrCat("a preset takes only a whole number, as in ",
                                Name(pass.type),
                                ":200; a kind needs a selector, as in "
                                "x|y|z:stag"));
    }
    for (const Kind kind :
         {Kind::kStaggered, Kind::kCentered, Kind::kInterpolation}) {
      if (part == Name(kind)) {
        pass.selector.kind = kind;
        return absl::OkStatus();
      }
    }
    return Error(part,
                 part.empty() ? "no kind follows the colon in cire-mode"
                              : absl::StrCat("unknown kind ", Quoted(part),
                                             " in cire-mode"),
                 "the kinds are stag, center and interp");
  }

  std::string_view text_;
};

}  // namespace

absl::StatusOr<Mode> ParseMode(std::string_view text) {
  // A null view splits into no parts, where "" gives one empty pass.
  return Parser(text.empty() ? "" : text).Parse();
}

}  // namespace lamina::selectors
