// What the commands print: JSON, explanations, dumps and generated source.
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "tests/driver/command.h"

namespace lamina::driver {
namespace {

using Json = nlohmann::json;
using ::testing::HasSubstr;
using ::testing::Not;

class Report : public CommandTest {
 protected:
  Json Ask(Words arguments) {
    arguments.emplace_back("--json");
    const Outcome outcome = Lamina(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    const Json json = Json::parse(outcome.out, nullptr, false);
    EXPECT_TRUE(json.is_object()) << outcome.out;
    return json;
  }
};

TEST_F(Report, OfARun) {
  const Json cold = Ask({"run", "wave.stencil", "--threads", "2"});
  EXPECT_DOUBLE_EQ(cold.at("gpts_per_s").get<double>(),
                   120 * 6 / cold.at("run_seconds").get<double>() / 1e9);
  EXPECT_GT(cold.at("compile_seconds"), 0);
  EXPECT_GT(cold.at("gb_per_s"), 0);
  EXPECT_EQ(cold.at("ranks"), 1);
  EXPECT_TRUE(cold.contains("share_of_limit"));
  EXPECT_EQ(cold.at("threads"), 2);
  EXPECT_EQ(cold.at("emulated"), false);
  EXPECT_EQ(cold.at("cache_warm"), false);

  const Json warm = Ask({"run", "wave.stencil", "--shape", "300,200", "--dt",
                         "0.01", "--steps", "3", "--threads", "1"});
  EXPECT_EQ(warm.at("cache_warm"), true);
  EXPECT_EQ(warm.at("shape"), Json::array({300, 200}));
}

TEST_F(Report, OfARunOfNoSteps) {
  EXPECT_EQ(
      Ask({"run", "wave.stencil", "--target", "reference", "--steps", "0"})
          .at("gpts_per_s"),
      0);
}

TEST_F(Report, OfAnEmulation) {
  EXPECT_EQ(Ask({"run", "wave.stencil", "--target", "cuda", "--emulate"})
                .at("emulated"),
            true);
}

TEST_F(Report, OfClustersNeedsNoHostCompiler) {
  SetVariable("CXX", "no-such-compiler");
  Save("p.stencil",
       "grid(shape=(9, 9))\nfield u, a, b\na = u.dx.dy\nb = a.dx.dy\n");
  const Json clusters = Ask({"explain", "p.stencil", "--cire-mode", "1pass",
                             "--cire-mode", "y|x,z"})
                            .at("clusters");
  EXPECT_EQ(clusters.at(0).at("passes"), Json::array());
  EXPECT_EQ(clusters.at(1).at("mode"), "x|y,z");
  EXPECT_EQ(clusters.at(1).at("flipped"), false);
  EXPECT_EQ(clusters.at(1).at("consumer"), Json::array({"b = r0.dy"}));
  const Json passes = clusters.at(1).at("passes");
  EXPECT_EQ(passes.at(0).at("temporaries"),
            Json::parse(R"([{"name": "r0", "expr": "a.dx"}])"));
  EXPECT_EQ(passes.at(1).at("selector"), "z");
  EXPECT_EQ(passes.at(1).at("notes"), Json::array({"no candidates"}));
}

TEST_F(Report, OfKernelsAndCachesOnAGpu) {
  Save("p.stencil", R"(
array A(shape=(64, 64), role=input)
array B(shape=(64, 64), role=input)
array C(shape=(64, 64), role=input_output)
nest matmul(i=64, j=64, k=64) {
  C[i, j] += A[i, k] * B[k, j]
}
plan matmul {
  ii = split(i, 16)
  jj = split(j, 16)
  kk = split(k, 32)
  reorder(i, j, k, ii, jj, kk)
  bind(i, BLOCK_Y)
  bind(j, BLOCK_X)
  bind(ii, THREAD_Y)
  bind(jj, THREAD_X)
  AA = cache(A, index=ii, double_buffer=True)
  BB = cache(B, index=ii)
})");
  const Json json = Ask({"explain", "p.stencil", "--target", "cuda"});
  const Json kernel = json.at("kernels").at(0);
  EXPECT_EQ(kernel.at("writes"), Json::array({"C"}));
  EXPECT_EQ(kernel.at("threads"), 256);
  EXPECT_GT(kernel.at("registers"), 0);
  EXPECT_EQ(kernel.at("spill_bytes"), 0);
  EXPECT_EQ(kernel.at("stack_bytes"), 0);
  EXPECT_GE(kernel.at("shared_bytes"), 2 * 16 * 32 * 4);
  const Json want = Json::parse(R"({
      "name": "AA", "source": "A", "level": 3, "trigger_level": 3,
      "shape": [16, 32], "copies": 1, "elided": false, "layout": "FIRST_MAJOR",
      "location": "SHARED", "double_buffer": true,
      "double_buffer_location": "PRIVATE", "element_type": "float32",
      "strategy": "STRIPED", "vectorize": false})");
  for (const auto& item : want.items()) {
    EXPECT_EQ(json.at("caches").at(0).at(item.key()), item.value())
        << item.key();
  }
  EXPECT_TRUE(json.at("caches").at(1).at("double_buffer_location").is_null());
}

TEST_F(Report, WarningsAndDumpsStayOffStandardOutput) {
  const Outcome outcome =
      Lamina({"explain", "wave.stencil", "--json", "--dump-after", "stages",
              "--cire-mode", "x", "--cire-mode", "y"});
  EXPECT_TRUE(Json::accept(outcome.out));
  EXPECT_THAT(outcome.err, HasSubstr("# after stages\n"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("# after plan")));
  EXPECT_THAT(outcome.err, HasSubstr("warning: "));
}

TEST_F(Report, OfGeneratedSourceWithNewDefaults) {
  const Json files =
      Ask({"compile", "wave.stencil", "-o", "a/b", "--shape", "4321,10"})
          .at("files");
  EXPECT_EQ(files.size(), 2);
  EXPECT_THAT(Load("a/b/wave.h"), HasSubstr("wave_program"));
  EXPECT_THAT(Load("a/b/wave.cc"), HasSubstr("4321"));
}

TEST_F(Report, EscapesAnyFileName) {
  SaveArray("a.npy", {{2}, {1, 2}});
  EXPECT_EQ(Ask({"plot", "a.npy", "-o", "\"\n\xff.png"}).at("files").at(0),
            "\"\n\uFFFD.png");
}

TEST_F(Report, OfDevices) {
  const Json json = Ask({"device"});
  EXPECT_GE(json.at("cpu").at("cores"), 1);
  EXPECT_TRUE(json.at("gpu").is_null());
}

}  // namespace
}  // namespace lamina::driver
