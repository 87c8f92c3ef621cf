// Bad input ends with status 2 and a clear message, and changes no file.
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/driver/command.h"

namespace lamina::driver {
namespace {

using ::testing::HasSubstr;

class Refusal : public CommandTest {
 protected:
  void ExpectRefused(const Words& arguments, const Words& parts) {
    const auto before = Files();
    const Outcome outcome = Lamina(arguments);
    EXPECT_EQ(outcome.status, 2) << outcome.err;
    EXPECT_EQ(outcome.out, "");
    for (const std::string& part : parts) {
      EXPECT_THAT(outcome.err, HasSubstr(part));
    }
    EXPECT_EQ(Files(), before);
  }

  // One output exists already and one does not.
  void ExpectRunRefused(Words flags, const Words& parts) {
    Save("old.npy", "precious");
    flags.insert(flags.begin(), {"run", "wave.stencil", "--json", "--out",
                                 "u=old.npy", "--out", "u=new.npy"});
    ExpectRefused(flags, parts);
  }

  // The same, and the refusal comes before the host compiler is looked for.
  void ExpectRefusedEarly(const Words& flags, const Words& parts) {
    SetVariable("CXX", "no-such-compiler");
    ExpectRunRefused(flags, parts);
  }

  void ExpectProgramRefused(std::string_view text, const Words& parts) {
    Save("wave.stencil", text);
    ExpectRefusedEarly({}, parts);
  }
};

TEST_F(Refusal, Usage) {
  ExpectRefused({}, {"explain"});
  ExpectRefused({"walk"}, {"walk", "--help"});
  ExpectRefused({"run"}, {"FILE", "lamina run --help"});
  ExpectRefused({"compile", "wave.stencil"}, {"--output"});
  ExpectRefusedEarly({"--fast"}, {"--fast"});
  ExpectRefusedEarly({"--target", "gpu"}, {"cpu, cuda or reference"});
  ExpectRefusedEarly({"--shape", "12x10"}, {"--shape", "'12x10'"});
  ExpectRefusedEarly({"--dt", "nan"}, {"--dt"});
  ExpectRefusedEarly({"--dtype", "float16"}, {"float32 or float64"});
  ExpectRefusedEarly({"--in", "m.npy"}, {"NAME=FILE"});
  ExpectRefusedEarly({"--emulate"}, {"--target cuda"});
}

TEST_F(Refusal, AProgramThatCannotBeRead) {
  ExpectRefused({"run", "absent.stencil"}, {"absent.stencil", "No such file"});
  ExpectRefused({"run", "."}, {"directory"});
}

TEST_F(Refusal, AnEmptyProgram) {
  ExpectProgramRefused("", {"error:", "note:"});
  ExpectProgramRefused("# Nothing yet.\n", {"error:", "note:"});
}

TEST_F(Refusal, AnUnknownName) {
  ExpectRefusedEarly({"--out", "reck=r.npy"}, {"'reck'", "'rec'"});
  ExpectRefusedEarly({"--set", "speed=1"}, {"'speed'"});
  ExpectProgramRefused("grid(shape=(4,))\nfield u\nu = 1 + w\n",
                       {"wave.stencil:3:9: error:", "u = 1 + w\n        ^"});
}

TEST_F(Refusal, AWrongShape) {
  SaveArray("a.npy", {{6, 7}, std::vector<double>(42, 1)});
  SaveArray("b.npy", {{7, 6}, std::vector<double>(42, 1)});
  ExpectRefusedEarly({"--in", "m=a.npy", "--in", "u=b.npy"},
                     {"a.npy", "(6, 7)", "b.npy", "(7, 6)"});
  ExpectRefusedEarly({"--in", "m=a.npy", "--shape", "8,8"},
                     {"a.npy", "(8, 8)"});
  ExpectRefusedEarly({"--in", "m=a.npy", "--in", "m=b.npy"}, {"two inputs"});
}

TEST_F(Refusal, ABrokenArray) {
  SaveArray("m.npy", {{12, 10}, std::vector<double>(120, 1)});
  Save("m.npy", Load("m.npy").substr(0, 500));
  ExpectRefusedEarly({"--in", "m=m.npy"}, {"m.npy", "truncated"});
  SaveNpy("m.npy",
          "{'descr': '<c8', 'fortran_order': False, 'shape': (12, 10)}",
          std::string(960, '\0'));
  ExpectRefusedEarly({"--in", "m=m.npy"}, {"m.npy", "complex"});
  ExpectRefusedEarly({"--in", "m=absent.npy"}, {"absent.npy"});
}

TEST_F(Refusal, AnInputThatIsNotFinite) {
  SaveArray("m.npy", {{12, 10}, std::vector<double>(120, INFINITY)});
  ExpectRunRefused({"--target", "reference", "--in", "m=m.npy"},
                   {"m.npy", "not finite"});
}

TEST_F(Refusal, APointOutsideTheDomain) {
  SaveArray("at.npy", {{2, 2}, {1, 1, 1, 9.5}});
  ExpectRefusedEarly({"--in", "rec.coordinates=at.npy"},
                     {"point 1 of 'rec'", "outside"});
  ExpectRefusedEarly({"--origin", "-100"}, {"'src'", "outside"});
}

TEST_F(Refusal, PointsWithNoCoordinates) {
  Save("wave.stencil",
       "grid(shape=(4,))\nfield u\npoints rec\nsample rec = u\n");
  const Outcome unused = Interpret({});
  EXPECT_EQ(unused.status, 0);
  EXPECT_THAT(unused.err, HasSubstr("warning: 'rec' has no coordinates"));
  ExpectRefusedEarly({"--out", "rec=rec.npy"}, {"--in rec.coordinates="});
}

TEST_F(Refusal, AGridThatCannotFitInMemory) {
  for (const char* target : {"cpu", "reference"}) {
    ExpectRefusedEarly({"--target", target, "--shape", "2000000000,2000000000"},
                       {"memory"});
    ExpectRefusedEarly({"--target", target, "--steps", "9000000000000000000"},
                       {"memory"});
  }
}

TEST_F(Refusal, AnAbsurdOrderOrDepth) {
  ExpectProgramRefused(
      "grid(shape=(9,), space_order=100000)\nfield u, v\nu = v.dx\n",
      {"wave.stencil:1:", "order"});
  ExpectProgramRefused(
      "grid(shape=(9,))\nfield u\nu = " + std::string(100000, '(') + "1" +
          std::string(100000, ')'),
      {"wave.stencil:3:", "nest"});
}

TEST_F(Refusal, AnInvalidModeOnAnyTarget) {
  for (const char* target : {"cpu", "cuda", "reference"}) {
    ExpectRefusedEarly({"--target", target, "--cire-mode", "x:staggered"},
                       {"staggered"});
  }
  ExpectRefusedEarly({"--cire-mode", ""}, {"cire-mode"});
}

TEST_F(Refusal, AMissingHostCompiler) {
  ExpectRefusedEarly({}, {"no-such-compiler", "CXX"});
}

TEST_F(Refusal, AMissingGpu) {
  ExpectRefusedEarly({"--target", "cuda"}, {"--emulate"});
}

TEST_F(Refusal, AnOutputThatCannotBeWritten) {
  ExpectRefusedEarly({"--out", "rec=absent/rec.npy"}, {"absent/rec.npy"});
  ExpectRefusedEarly({"--out", "rec=."}, {"folder"});
  ExpectRefusedEarly({"--out", "rec=./new.npy"}, {"same file"});
  ExpectRefusedEarly({"--out", "rec=rec.png", "--steps", "0"}, {"(0, 2)"});
}

TEST_F(Refusal, ARunThatBlowsUp) {
  ExpectRunRefused({"--target", "reference", "--dt", "5", "--steps", "500"},
                   {"field 'u'", "between steps", "--dt"});
}

TEST_F(Refusal, CompilingIntoAFile) {
  ExpectRefused({"compile", "wave.stencil", "-o", "wave.stencil"}, {"folder"});
}

TEST_F(Refusal, APlotOfWhatIsNotThere) {
  SaveArray("a.npy", {{2, 2, 2}, std::vector<double>(8, 1)});
  ExpectRefused({"plot", "a.npy", "-o", "a.png", "--index", "2"}, {"index 2"});
  ExpectRefused({"plot", "wave.stencil", "-o", "a.png"}, {"wave.stencil"});
}

}  // namespace
}  // namespace lamina::driver
