#include "ir/diagnostic.h"

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "gtest/gtest.h"

namespace lamina::ir {
namespace {

// Points at the word "bad".
std::string Render(std::string_view text) {
  const int offset = static_cast<int>(text.find("bad"));
  return RenderDiagnostic(UserError({offset, 3}, "cause", "remedy"), "f", text);
}

TEST(Diagnostic, ShowsTheLineWithAnyLineEnding) {
  for (const char* text :
       {"a\n\nu = bad\nb", "a\r\n\r\nu = bad\r\nb", "a\r\ru = bad\rb"}) {
    EXPECT_EQ(Render(text),
              "f:3:5: error: cause\nu = bad\n    ^~~\nnote: remedy");
  }
}

TEST(Diagnostic, CountsCharactersAndKeepsTabs) {
  EXPECT_EQ(Render("\ufeff\t\u03b8 bad"),
            "f:1:4: error: cause\n\t\u03b8 bad\n\t  ^~~\nnote: remedy");
}

TEST(Diagnostic, ShortensALongLine) {
  const std::string filler(10000, 'x');
  EXPECT_LT(Render(filler + "bad" + filler).size(), 400);
}

TEST(Diagnostic, OtherStatusesHaveNoPlace) {
  const absl::Status status = absl::InternalError("broken");
  EXPECT_FALSE(LocationOf(status).known());
  EXPECT_EQ(RenderDiagnostic(status, "f", "text"), "error: broken");
}

}  // namespace
}  // namespace lamina::ir
