#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/driver/command.h"

namespace lamina::driver {
namespace {

using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using ::testing::StartsWith;

using Running = CommandTest;

TEST_F(Running, HelpAndVersionSucceed) {
  const Outcome help = Lamina({"run", "--help"});
  EXPECT_EQ(help.status, 0);
  EXPECT_THAT(help.out, HasSubstr("--cire-mode"));
  EXPECT_THAT(help.out, HasSubstr("\n  lamina run wave.stencil"));
  EXPECT_THAT(Lamina({"--version"}).out, StartsWith("lamina "));
}

TEST_F(Running, PrintsASummaryAndNoProgressIntoAFile) {
  const Outcome outcome = Interpret({});
  EXPECT_THAT(outcome.out, HasSubstr("GPts/s"));
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(Interpret({"--quiet"}).out, "");
}

TEST_F(Running, TakesNegativeNumbersAndFlagsBeforeTheFile) {
  Save("p.stencil", "grid(shape=(9, 9))\nparam a = 0\nfield f\nf = a*x + y\n");
  const Outcome outcome =
      Lamina({"run", "--target=reference", "--origin", "-.5,-10", "--shape",
              "2,1", "--set", "a=-2", "--out", "f=a=b.npy", "p.stencil"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(LoadArray("a=b.npy").values, ElementsAre(-9, -11));
}

TEST_F(Running, ReadsAnyRealArrayAndMayOverwriteIt) {
  Save("wave.stencil", "grid(shape=(9, 9))\nfield u\nu += 0.5\n");
  SaveNpy("u.npy", "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3)}",
          std::string("\0\1\0\4\0\2\0\5\0\3\0\6", 12));
  ASSERT_EQ(Interpret({"--in", "u=u.npy", "--out", "u=u.npy"}).status, 0);
  EXPECT_THAT(LoadArray("u.npy").values,
              ElementsAre(1.5, 2.5, 3.5, 4.5, 5.5, 6.5));
}

TEST_F(Running, OutputsHaveTheProgramsType) {
  ASSERT_EQ(Interpret({"--out", "u=a.npy"}).status, 0);
  ASSERT_EQ(Interpret({"--out", "u=b.npy", "--dtype", "float64"}).status, 0);
  EXPECT_THAT(Load("a.npy"), HasSubstr("'<f4'"));
  EXPECT_THAT(Load("b.npy"), HasSubstr("'<f8'"));
}

TEST_F(Running, TheOlderLevelWinsWhateverTheOrder) {
  SaveArray("now.npy", {{12, 10}, std::vector<double>(120, 1)});
  SaveArray("old.npy", {{12, 10}, std::vector<double>(120, 2)});
  ASSERT_EQ(
      Interpret({"--in", "u.backward=old.npy", "--in", "u=now.npy", "--steps",
                 "0", "--out", "u=a.npy", "--out", "u.backward=b.npy", "--out",
                 "rec=rec.npy", "--out", "rec.coordinates=at.npy"})
          .status,
      0);
  EXPECT_THAT(LoadArray("a.npy").values, Each(1));
  EXPECT_THAT(LoadArray("b.npy").values, Each(2));
  EXPECT_THAT(LoadArray("rec.npy").shape, ElementsAre(0, 2));
  EXPECT_THAT(LoadArray("at.npy").values, ElementsAre(3, 3, 5.5, 2));
}

TEST_F(Running, DrawsFieldsWithDepthDownAndTheGridsAxes) {
  Save("wave.stencil", "grid(shape=(4, 5, 6))\nfield u\nu = x*y - z\n");
  ASSERT_EQ(Interpret({"--out", "u=u.npy", "--out", "u=u.png"}).status, 0);
  ASSERT_EQ(Lamina({"plot", "u.npy", "-o", "same.png", "--transpose", "--title",
                    "u", "--labels", "x (m),y (m),z (m)"})
                .status,
            0);
  EXPECT_THAT(Load("u.png"), StartsWith("\x89PNG"));
  EXPECT_TRUE(Load("u.png") == Load("same.png"));
}

TEST_F(Running, PathsAreTheCallersUnderBazel) {
  std::filesystem::create_directory(Path("home"));
  std::filesystem::rename(Path("wave.stencil"), Path("home/wave.stencil"));
  SetVariable("BUILD_WORKING_DIRECTORY", Path("home"));
  ASSERT_EQ(Interpret({"--out", "u=u.npy"}).status, 0);
  EXPECT_THAT(LoadArray("home/u.npy").shape, ElementsAre(12, 10));
}

TEST_F(Running, ShowsProgressOnATerminalAndLeavesNothingIfInterrupted) {
  Save("wave.stencil", "grid(shape=(64, 64))\nfield u\nu += 1\n");
  Save("old.npy", "precious");
  const auto before = Files();
  for (const int signal : {SIGINT, SIGTERM}) {
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (terminal < 0 || unlockpt(terminal) != 0) GTEST_SKIP() << "no terminal";
    const Process process =
        Start({"run", "wave.stencil", "--target", "reference", "--steps",
               "2000000000", "--out", "u=old.npy", "--out", "u=new.npy"},
              ptsname(terminal));
    std::string shown;
    pollfd ready = {.fd = terminal, .events = POLLIN};
    while (shown.find("step ") == std::string::npos &&
           poll(&ready, 1, 60000) > 0) {
      std::array<char, 256> bytes;
      const ssize_t count = read(terminal, bytes.data(), bytes.size());
      if (count <= 0) break;
      shown.append(bytes.data(), count);
    }
    kill(process.id, signal);
    EXPECT_EQ(Wait(process).status, -signal);
    close(terminal);
    EXPECT_THAT(shown, HasSubstr("0%  step "));
    EXPECT_EQ(Files(), before);
  }
}

TEST_F(Running, FieldsMayBeNamedLikeKeywords) {
  Save("p.stencil",
       "grid(shape=(3,))\nparam new = 2\nfield int = x\nfield double, class\n"
       "double = new*int\nclass = double + 1\n");
  for (Words flags : {Words{"cpu"}, Words{"cuda", "--emulate"}}) {
    flags.insert(flags.begin(),
                 {"run", "p.stencil", "--out", "class=c.npy", "--target"});
    const Outcome outcome = Lamina(flags);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(LoadArray("c.npy").values, ElementsAre(1, 3, 5));
    std::filesystem::remove(Path("c.npy"));
  }
}

TEST_F(Running, TwoProcessesMayCompileAtOnce) {
  const Process first = Start({"run", "wave.stencil", "--out", "u=a.npy"});
  const Process second = Start({"run", "wave.stencil", "--out", "u=b.npy"});
  EXPECT_EQ(Wait(first).status, 0);
  EXPECT_EQ(Wait(second).status, 0);
  ASSERT_EQ(Interpret({"--out", "u=want.npy"}).status, 0);
  EXPECT_EQ(Load("a.npy"), Load("b.npy"));
  EXPECT_THAT(LoadArray("a.npy").values,
              Pointwise(DoubleNear(1e-5), LoadArray("want.npy").values));
  EXPECT_THAT(Lamina({"run", "wave.stencil"}).out, HasSubstr("(cached)"));
}

}  // namespace
}  // namespace lamina::driver
