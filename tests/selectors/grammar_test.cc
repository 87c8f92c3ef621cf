#include "selectors/grammar.h"

#include <cstddef>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "ir/diagnostic.h"
#include "ir/location.h"
#include "selectors/mode.h"

namespace lamina::selectors {
namespace {

using ::testing::HasSubstr;

std::string Canonical(std::string_view text) {
  const absl::StatusOr<Mode> mode = ParseMode(text);
  return mode.ok() ? ToString(*mode) : mode.status().ToString();
}

std::string Repeated(std::string_view text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

TEST(Grammar, KeepsWhatIsAlreadyCanonical) {
  for (const std::string_view text :
       {"x",         "x2",
        "x16",       "x|y|z",
        "xy",        "xy2",
        "xx",        "xy:interp",
        "xy:stag",   "x|y|z:stag,y|z:center,x|y|z:interp",
        "y,x",       "x:interp,x:interp",
        "any",       "any:64",
        "automatic", "automatic:200",
        "1pass",     "1pass:200",
        "x|y:96",    "x:stag,any,automatic:200"}) {
    EXPECT_EQ(Canonical(text), text);
  }
}

TEST(Grammar, SortsAtomsAndEntriesAndDropsDuplicates) {
  EXPECT_EQ(Canonical("z|yx|x1"), "x|xy|z");
  EXPECT_EQ(Canonical("yx|xy"), "xy");
  EXPECT_EQ(Canonical("y2x"), "xy2");
  EXPECT_EQ(Canonical("x2x"), "xx2");
  EXPECT_EQ(Canonical("x10|x2|xy|x"), "x|xy|x2|x10");
}

TEST(Grammar, IgnoresWhitespaceAroundPasses) {
  EXPECT_EQ(Canonical(" x:stag ,\ty:center\r\n"), "x:stag,y:center");
  EXPECT_EQ(Canonical(" 1pass "), "1pass");
}

TEST(Grammar, CountsOnePassForEachComma) {
  EXPECT_EQ(ParseMode("x|y")->passes.size(), 1);
  EXPECT_EQ(ParseMode("x,y")->passes.size(), 2);
  EXPECT_EQ(ParseMode("x,x,x")->passes.size(), 3);
}

TEST(Grammar, ReadsANumberAsAThresholdAndNotACount) {
  const Mode mode = *ParseMode("x|y:3");
  ASSERT_EQ(mode.passes.size(), 1);
  EXPECT_EQ(mode.passes[0].threshold, 3);
}

struct Rejection {
  std::string text;
  int offset;
  int length;
  std::string_view cause;
  std::string_view remedy;
};

void ExpectRejected(const std::vector<Rejection>& rejections) {
  for (const Rejection& rejection : rejections) {
    SCOPED_TRACE(rejection.text.substr(0, 60));
    const absl::Status status = ParseMode(rejection.text).status();
    ASSERT_EQ(status.code(), absl::StatusCode::kInvalidArgument);
    EXPECT_EQ(ir::LocationOf(status).offset, rejection.offset);
    EXPECT_EQ(ir::LocationOf(status).length, rejection.length);
    const std::string message(status.message());
    const size_t note = message.find("\nnote: ");
    EXPECT_THAT(message.substr(0, note), HasSubstr(rejection.cause));
    EXPECT_THAT(message.substr(note), HasSubstr(rejection.remedy));
  }
}

TEST(Grammar, RefusesEmptyParts) {
  ExpectRejected({{"", 0, 0, "empty pass", "1pass"},
                  {"x:stag,,y:interp", 7, 0, "empty pass", "extra comma"},
                  {",x", 0, 0, "empty pass", "extra comma"},
                  {"x,", 2, 0, "empty pass", "extra comma"},
                  {"x||y", 2, 0, "empty entry", "x, y or z"},
                  {"x|", 2, 0, "empty entry", "x, y or z"},
                  {":stag", 0, 0, "empty entry", "x, y or z"},
                  {"x:", 2, 0, "no kind", "stag, center and interp"}});
}

TEST(Grammar, RefusesUnknownWords) {
  ExpectRejected({{"x:staggered", 2, 9, "unknown kind 'staggered'",
                   "the kinds are stag, center and interp"},
                  {"y, x:Stag", 5, 4, "unknown kind 'Stag'", "stag"},
                  {"x:-1", 2, 2, "unknown kind", "stag"},
                  {"x|w", 2, 1, "unknown axis 'w'", "x, y and z"},
                  {"X", 0, 1, "unknown axis 'X'", "x, y and z"},
                  {"x-1", 1, 1, "unexpected character '-'", "order"},
                  {"2x", 0, 1, "unexpected character '2'", "order"},
                  {"x\xff", 1, 1, "unexpected character '\\xff'", "order"},
                  {"x y", 1, 1, "whitespace", "comma"},
                  {"2pass", 0, 5, "'2pass' is not a selector", "1pass"},
                  {"x|any", 2, 3, "'any' is not a selector", "on its own"},
                  {"xy0", 2, 1, "must be positive", "y:interp"}});
}

TEST(Grammar, RefusesMisplacedSuffixes) {
  ExpectRejected(
      {{"x:stag|y:center", 6, 1, "complete selector", "x:stag,y:center"},
       {"x:stag:200", 7, 3, "both a kind and a threshold", "write it again"},
       {"x:200:stag", 6, 4, "both a kind and a threshold", "keep one"},
       {"x:stag:center", 7, 6, "only one suffix", "two passes"},
       {"any:stag", 4, 4, "not a register threshold", "any:200"},
       {"automatic:", 10, 0, "not a register threshold", "automatic:200"}});
}

TEST(Grammar, Refuses1passInASequence) {
  ExpectRejected({{"1pass,1pass", 0, 5, "cannot be combined", "tuple"},
                  {"1pass,x:stag", 0, 5, "cannot be combined", "tuple"},
                  {"x:stag,1pass", 7, 5, "cannot be combined", "tuple"},
                  {"x, 1pass:200", 3, 9, "cannot be combined", "tuple"}});
}

TEST(Grammar, ShowsHowToWriteARepetitionOut) {
  ExpectRejected(
      {{"(x:interp):2", 0, 12, "repetition", "'x:interp,x:interp'"},
       {"z,(x,y):3", 2, 7, "repetition", "'x,y,x,y,x,y'"},
       {"(x):99999999999999999999", 0, 24, "repetition", "'x,x,...'"},
       {"x,(y)", 2, 1, "parentheses", "each pass"}});
}

TEST(Grammar, RefusesWhatPassesALimit) {
  ExpectRejected(
      {{"x99999999999999999999", 1, 20, "too large", "999999"},
       {"any:1000000", 4, 7, "too large", "999999"},
       {Repeated("x", kMaxEntryAtoms + 1), kMaxEntryAtoms, 1, "more than 32",
        "several passes"},
       {Repeated("x,", kMaxPasses) + "y", 2 * kMaxPasses, 1, "256 passes",
        "fewer"},
       {Repeated("x|", kMaxModeBytes), kMaxModeBytes, 1, "longer", "fewer"}});
  EXPECT_TRUE(ParseMode(Repeated("any,", kMaxPasses - 1) + "any").ok());
}

TEST(Grammar, RandomTextIsCanonicalisedOrRefusedWithinItsBounds) {
  const std::vector<std::string_view> pieces = {
      "x", "y", "z",   "2",     "0",     "|",    "|", ",",
      ":", " ", "any", ":stag", "1pass", "\xc3", "(", ")"};
  std::seed_seq seed = {7};
  std::mt19937 random(seed);
  int accepted = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text;
    for (size_t n = random() % 6; n > 0; --n) {
      text += pieces[random() % pieces.size()];
    }
    const absl::StatusOr<Mode> mode = ParseMode(text);
    if (mode.ok()) {
      ++accepted;
      EXPECT_EQ(Canonical(ToString(*mode)), ToString(*mode));
      continue;
    }
    const ir::Location where = ir::LocationOf(mode.status());
    EXPECT_TRUE(where.known()) << text;
    EXPECT_LE(where.offset + where.length, text.size()) << text;
  }
  EXPECT_GT(accepted, 100);
}

}  // namespace
}  // namespace lamina::selectors
