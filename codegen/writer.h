#ifndef LAMINA_CODEGEN_WRITER_H_
#define LAMINA_CODEGEN_WRITER_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

namespace lamina::codegen {

// Collects indented source.
class Writer {
 public:
  template <typename... Parts>
  void Line(const Parts&... parts) {
    const std::string line = absl::StrCat(parts...);
    absl::StrAppend(
        &text_,
        std::string(line.empty() || line.front() == '#' ? 0 : indent_, ' '),
        line, "\n");
  }

  template <typename... Parts>
  void Open(const Parts&... parts) {
    Line(parts..., sizeof...(parts) > 0 ? " {" : "{");
    indent_ += 2;
  }

  void Close(std::string_view after = "") {
    indent_ -= 2;
    Line("}", after);
  }

  void Else() {
    indent_ -= 2;
    Open("} else");
  }

  // `head`, then `items` with commas, broken over lines as needed. Returns the
  // last line, unfinished.
  std::string List(std::string head, const std::vector<std::string>& items) {
    for (size_t i = 0; i < items.size(); ++i) {
      if (i > 0) head += ',';
      if (indent_ + head.size() + items[i].size() > kWidth) {
        Line(std::exchange(head, "    "));
      } else if (i > 0) {
        head += ' ';
      }
      head += items[i];
    }
    return head;
  }

  // Text of any kind, kept from ending the comment or continuing it.
  void Comment(std::string_view text) {
    std::string line = "// ";
    for (const char letter : text) {
      if (letter == '\n' || (letter == ' ' && line.size() > kWidth - 10)) {
        Line(std::exchange(line, "//     "));
      } else {
        line +=
            letter >= ' ' && letter <= '~' && letter != '\\' && letter != '?'
                ? letter
                : '.';
      }
    }
    Line(line);
  }

  // A block of finished source, with a blank line after it.
  void Paste(std::string_view source) { absl::StrAppend(&text_, source, "\n"); }

  const std::string& text() const { return text_; }

 private:
  static constexpr size_t kWidth = 98;
  std::string text_;
  int indent_ = 0;
};

}  // namespace lamina::codegen

#endif  // LAMINA_CODEGEN_WRITER_H_
