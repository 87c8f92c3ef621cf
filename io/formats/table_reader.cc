#include "io/formats/table_reader.h"

#include <algorithm>
#include <boost/tokenizer.hpp>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "io/dense_layout.h"
#include "io/dense_reader.h"
#include "io/file_options.h"
#include "io/formats/array_file.h"
#include "io/input_file.h"
#include "re2/re2.h"

namespace lamina::io {
namespace {

constexpr int64_t kMostBytes = int64_t{1} << 30;
constexpr char kWhiteSpace = ' ';

struct Row {
  int64_t line = 0;
  std::string_view text = {};
  char separator = kWhiteSpace;
  std::vector<std::string> cells = {};
  // Of the cells before the first that is not a number.
  std::vector<double> numbers = {};

  bool is_numeric() const { return numbers.size() == cells.size(); }
};

std::string Quoted(std::string_view text) {
  constexpr size_t kMostShown = 40;
  std::string shown(text.substr(0, kMostShown));
  std::ranges::replace_if(shown, absl::ascii_iscntrl, ' ');
  return absl::StrCat("'", shown, text.size() > kMostShown ? "...'" : "'");
}

std::string DecimalCommaRemedy(std::string_view format_flag) {
  return absl::StrCat("save it with decimal points, or give ", format_flag,
                      "text:decimal-comma");
}

bool IsSpreadsheetError(std::string_view text) {
  static const RE2* const error =
      new RE2(R"(^#(?:N/A|[A-Z/0]+[!?]))", RE2::Latin1);
  return RE2::PartialMatch(text, *error);
}

// Whether it is text, and not a damaged or a missing number.
bool IsWord(const std::string& cell) {
  static const RE2* const missing =
      new RE2(R"((?i)|n/?a|null|none|nan|[-+]?inf|[-?.*]+)", RE2::Latin1);
  static const RE2* const digit = new RE2(R"(\p{Nd})");
  return !RE2::FullMatch(cell, *missing) && !IsSpreadsheetError(cell) &&
         (absl::ascii_isalpha(cell.front()) ||
          !RE2::PartialMatch(cell, *digit));
}

// The axes that a header such as "z (m), rec_x (m)" names, in its order. Empty
// if it has any other word, as a title does.
std::string AxesNamed(std::string_view header) {
  static const RE2* const units =
      new RE2(R"(\([^)]*\)|\[[^]]*\])", RE2::Latin1);
  static const RE2* const axis = new RE2(
      R"((?:\w+_|[sgr]|src|rec|source|receiver|group)?(x|y|z|depth)(?:_\w+|[sgr])?)",
      RE2::Latin1);
  std::string lower = absl::AsciiStrToLower(header), axes, name;
  RE2::GlobalReplace(&lower, *units, "");
  for (const std::string_view word :
       absl::StrSplit(lower, absl::ByAnyChar(",;| \t\""), absl::SkipEmpty())) {
    if (!RE2::FullMatch(word, *axis, &name)) return "";
    axes += name == "depth" ? "z" : name;
  }
  return axes;
}

class TableParser {
 public:
  TableParser(const InputFile& file, const ReadOptions& options)
      : file_(file), options_(options) {}

  absl::Status Take(int64_t line, std::string_view text) {
    Row row = Split(line, text);
    if (row.cells.empty()) return absl::OkStatus();
    if (!first_ && !row.is_numeric()) {
      if (!damaged_ && std::ranges::none_of(row.cells, IsWord)) damaged_ = row;
      above_ = std::move(row);
      return absl::OkStatus();
    }
    if (!row.is_numeric()) return NotANumber(row);
    if (!first_) {
      first_ = row;
      OrderColumns();
      if (absl::Status status = CheckTitles(); !status.ok()) return status;
    }
    if (row.cells.size() != first_->cells.size() ||
        row.separator != first_->separator)
      return Unlike(row);
    // As in "0,05", which no program writes for 0 and 5.
    static const RE2* const fraction =
        new RE2(R"(\d,0\d|(?:^|,)-0,\d)", RE2::Latin1);
    static const RE2* const pair =
        new RE2(R"([-+]?\d+,\d+(?:[eE][-+]?\d+)?)", RE2::Latin1);
    all_pairs_ =
        all_pairs_ && row.separator == ',' && RE2::FullMatch(row.text, *pair);
    if (all_pairs_ && !fraction_ && RE2::PartialMatch(row.text, *fraction))
      fraction_ = row;
    for (const size_t column : order_)
      values_.append(reinterpret_cast<const char*>(&row.numbers[column]),
                     sizeof(double));
    return absl::OkStatus();
  }

  absl::StatusOr<ArrayFile> Finish() && {
    if (!first_ && above_) return NotANumber(damaged_.value_or(*above_));
    if (!first_)
      return file_.Refusal(
          "it has no numbers; give a row of them for each point or step");
    if (all_pairs_ && fraction_) return DecimalComma(*fraction_);
    const int64_t columns = std::ssize(first_->cells);
    const int64_t rows =
        std::ssize(values_) / int64_t{sizeof(double)} / columns;
    DenseLayout layout = {.item_bytes = sizeof(double),
                          .shape = {rows, columns}};
    if (rows == 1 || columns == 1) layout.shape = {rows * columns};
    absl::StatusOr<DenseReader> reader = DenseReader::Open(
        InputFile::Holding(file_.path(), std::move(values_)), layout);
    if (!reader.ok()) return reader.status();
    ArrayFile array = {.may_have_decimal_commas = all_pairs_};
    array.Set(*std::move(reader));
    return array;
  }

 private:
  std::optional<double> Number(std::string cell) const {
    if (options_.format.decimal_comma) {
      if (cell.find('.') != std::string::npos) return std::nullopt;
      std::ranges::replace(cell, ',', '.');
    }
    // Fortran writes the exponents of doubles with a D.
    std::ranges::replace_if(
        cell, [](char c) { return c == 'D' || c == 'd'; }, 'e');
    double value = 0;
    if (cell.find_first_of("xX") != std::string::npos ||
        !absl::SimpleAtod(cell, &value))
      return std::nullopt;
    return value;
  }

  Row Split(int64_t line, std::string_view text) {
    size_t hash = text.find('#');
    if (hash != std::string_view::npos && IsSpreadsheetError(text.substr(hash)))
      hash = std::string_view::npos;
    if (!first_ && hash != std::string_view::npos)
      comment_ = text.substr(hash + 1);
    Row row = {.line = line,
               .text = absl::StripAsciiWhitespace(text.substr(0, hash))};
    for (const char separator : {',', '|', ';'}) {
      if (row.text.find(separator) != std::string_view::npos &&
          !(separator == ',' && options_.format.decimal_comma))
        row.separator = separator;
    }
    const bool spaced = row.separator == kWhiteSpace;
    using Separator = boost::escaped_list_separator<char>;
    const Separator separator(
        "", spaced ? " \t" : std::string(1, row.separator), "\"");
    for (const std::string& cell : boost::tokenizer<Separator, const char*>(
             row.text.begin(), row.text.end(), separator)) {
      if (!spaced || !cell.empty())
        row.cells.emplace_back(absl::StripAsciiWhitespace(cell));
    }
    // Spreadsheets pad every row to the width of the widest.
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    if (row.cells.size() == 1) row.separator = kWhiteSpace;
    for (const std::string& cell : row.cells) {
      const std::optional<double> number = Number(cell);
      if (!number) break;
      row.numbers.push_back(*number);
    }
    return row;
  }

  // Positions come out as x, y and depth, in whatever order the header has
  // them.
  void OrderColumns() {
    order_.resize(first_->cells.size());
    std::iota(order_.begin(), order_.end(), 0);
    const std::string axes = AxesNamed(above_ ? above_->text : comment_);
    if (axes.size() != order_.size() ||
        std::set(axes.begin(), axes.end()).size() != axes.size())
      return;
    std::ranges::sort(order_, {}, [&](size_t column) { return axes[column]; });
  }

  // A first row with a fault must not pass for a title.
  absl::Status CheckTitles() const {
    const size_t columns = first_->cells.size();
    if (damaged_ &&
        (damaged_->cells.size() >= columns || HasDecimalComma(*damaged_)))
      return NotANumber(*damaged_);
    if (!above_) return absl::OkStatus();
    const auto is_number = [this](const std::string& cell) {
      return Number(cell).has_value();
    };
    // A word beside the number of a single column makes two cells.
    const bool like_a_row =
        above_->separator == first_->separator &&
        above_->cells.size() == std::max<size_t>(columns, 2);
    if (above_->numbers.size() >= columns ||
        (like_a_row && std::ranges::any_of(above_->cells, is_number))) {
      return Refuse(*above_,
                    absl::StrCat(Quoted(above_->text),
                                 " may be a title or a row with a fault"),
                    "correct the row, or start a title with #");
    }
    return absl::OkStatus();
  }

  bool HasDecimalComma(const Row& row) const {
    static const RE2* const comma = new RE2(R"(\d,\d)", RE2::Latin1);
    if (options_.format.decimal_comma || !RE2::PartialMatch(row.text, *comma))
      return false;
    // Where commas separate, the cells may still be the halves of numbers.
    static const RE2* const halves =
        new RE2(R"(\d(?:\s+[-+]?|,)\d)", RE2::Latin1);
    return row.separator != ',' ||
           std::ranges::any_of(row.cells, [](const std::string& cell) {
             return RE2::PartialMatch(cell, *halves);
           });
  }

  absl::Status Refuse(const Row& row, std::string_view cause,
                      std::string_view remedy) const {
    return file_.Refusal(
        absl::StrCat("on line ", row.line, ", ", cause, "; ", remedy));
  }

  absl::Status DecimalComma(const Row& row) const {
    return Refuse(row,
                  absl::StrCat(Quoted(row.text),
                               " is ambiguous: it may have a decimal comma, or "
                               "a comma between thousands or columns"),
                  DecimalCommaRemedy(options_.format_flag));
  }

  absl::Status NotANumber(const Row& row) const {
    if (HasDecimalComma(row)) return DecimalComma(row);
    const std::string& cell = row.cells[row.numbers.size()];
    return Refuse(
        row,
        absl::StrCat("column ", row.numbers.size() + 1,
                     cell.empty() ? " is empty"
                                  : absl::StrCat(" holds ", Quoted(cell),
                                                 ", not a number")),
        "give only numbers below the header, and start a remark with #");
  }

  absl::Status Unlike(const Row& row) const {
    static const RE2* const comma = new RE2(R"(\d,\d)", RE2::Latin1);
    // Among decimal commas, whole numbers have none.
    if (std::min(row.cells.size(), first_->cells.size()) == 1 &&
        std::max(row.cells.size(), first_->cells.size()) == 2) {
      const Row& wider = row.cells.size() == 2 ? row : *first_;
      if (wider.text.find('.') == std::string_view::npos &&
          RE2::PartialMatch(wider.text, *comma))
        return DecimalComma(wider);
    }
    return Refuse(
        row,
        row.cells.size() == first_->cells.size()
            ? absl::StrCat("the separator is not that of line ", first_->line)
            : absl::StrCat("the number of columns is ", row.cells.size(),
                           ", but on line ", first_->line, " it is ",
                           first_->cells.size()),
        "make the rows alike, and start a remark with #");
  }

  const InputFile& file_;
  const ReadOptions& options_;
  std::optional<Row> first_;  // Of numbers.
  // Before that: the last row, the first with no word, and the last comment.
  std::optional<Row> above_;
  std::optional<Row> damaged_;
  std::string_view comment_;
  // Whether every row is like "12,5", and the first that must be a fraction.
  bool all_pairs_ = true;
  std::optional<Row> fraction_;
  std::vector<size_t> order_;  // Of the columns.
  std::string values_;         // As doubles.
};

}  // namespace

absl::StatusOr<ArrayFile> OpenTable(const InputFile& file,
                                    const ReadOptions& options) {
  constexpr int64_t kGlanceBytes = 1 << 16;
  absl::StatusOr<std::string> bytes = file.Start(kGlanceBytes);
  if (!bytes.ok()) return bytes.status();
  const auto is_binary = [](char c) {
    return absl::ascii_iscntrl(c) && !absl::ascii_isspace(c);
  };
  if (std::ranges::any_of(*bytes, is_binary)) {
    return file.Refusal(
        absl::StrCat("it is binary or UTF-16, not plain text; save a table as "
                     "UTF-8, or name its format, as in ",
                     options.format_flag, "raw"));
  }
  if (file.size() > kMostBytes)
    return file.Refusal(
        "a table may have at most 1 GiB; save it as a .npy file");
  bytes = file.Start(file.size());
  if (!bytes.ok()) return bytes.status();
  absl::StrReplaceAll({{"\r\n", "\n"}, {"\r", "\n"}}, &*bytes);

  TableParser parser(file, options);
  int64_t line = 0;
  for (const std::string_view text :
       absl::StrSplit(absl::StripPrefix(*bytes, "\xef\xbb\xbf"), '\n')) {
    if (absl::Status status = parser.Take(++line, text); !status.ok())
      return status;
  }
  return std::move(parser).Finish();
}

absl::Status DecimalCommaRefusal(const ArrayFile& table) {
  return absl::InvalidArgumentError(
      absl::StrCat("cannot read '", table.path,
                   "': one column is needed, and it has two, or one with a "
                   "decimal comma; remove the other column, or ",
                   DecimalCommaRemedy(table.format_flag)));
}

}  // namespace lamina::io
