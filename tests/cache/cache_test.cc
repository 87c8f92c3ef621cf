#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "codegen/codegen.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "ir/index.h"
#include "ir/kernel.h"
#include "ir/module.h"
#include "ir/statement.h"
#include "tests/support/plans.h"
#include "tests/support/run.h"

namespace lamina::testing {
namespace {

using ir::MemorySpace;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

ir::Cache LastCache(const std::string& directives,
                    const api::Options& options = kCpu) {
  return Lower(Matmul(directives), options).functions[0].kernel.caches.back();
}

std::string Tiles(int i, int j, int k) {
  return "ii = split(i, " + std::to_string(i) + ")\njj = split(j, " +
         std::to_string(j) + ")\nkk = split(k, " + std::to_string(k) +
         ")\nreorder(i, j, k, ii, jj, kk)\n";
}

TEST(Examples, PasteInAndGiveTheProduct) {
  const std::vector<double> want = RunOrDie(Matmul(""), kReference).values["C"];
  const auto expect = [&](const std::string& plan, int level,
                          const api::Options& options) {
    RunResult got = RunOrDie(Matmul(plan), options);
    EXPECT_LT(RelativeError(got.values["C"], want), 1e-4) << plan;
    EXPECT_EQ(LastCache(plan, options).level, level) << plan;
  };
  expect("AA = plan.cache(A, level=2)", 2, kCpu);
  expect("AA = plan.cache(A, level=2, layout=acc.Array.Layout.FIRST_MAJOR)", 2,
         kCpu);
  expect("AA = plan.cache(A, index=j)", 2, kCpu);
  expect("AA = plan.cache(A, max_elements=1024)", 3, kCpu);
  expect(Tiles(4, 8, 16) +
             "AA = plan.cache(A, level=4)\nAAA = plan.cache(AA, level=2)",
         2, kCpu);
  expect(kGpuTiles +
             "v100 = Target(Target.Model.NVIDIA_V100)\n"
             "AA = plan.cache(A, i, location=v100.MemorySpace.SHARED)",
         6, kEmulated);
}

TEST(Thrifty, GivesTheKnownAnswers) {
  const auto expect = [](const std::string& plan, int rows, int columns,
                         bool elided) {
    const ir::Cache cache = LastCache(plan + ", thrifty=True)");
    EXPECT_THAT(cache.shape, ElementsAre(rows, columns)) << plan;
    EXPECT_EQ(cache.elided, elided) << plan;
    EXPECT_THAT(cache.notes, ElementsAre(HasSubstr("elided: ")));
  };
  expect(Tiles(4, 16, 32) + "cache(A, index=ii", 4, 32, true);
  expect(Tiles(4, 16, 32) + "cache(B, index=k", 32, 16, false);
  expect(Tiles(4, 32, 8) + "cache(C, index=ii", 4, 32, true);
  expect(Tiles(4, 8, 32) + "cache(A, index=ii, layout=LAST_MAJOR", 4, 32,
         false);
}

TEST(Budget, TakesTheOutermostLevelThatFits) {
  EXPECT_EQ(LastCache("cache(A, max_elements=1023)").level, 2);
  EXPECT_EQ(
      LastCache("AA = cache(A, level=2)\ncache(AA, max_elements=99)").level, 1);
}

TEST(Auto, FollowsTheTables) {
  const auto on_gpu = [](const std::string& more) {
    return LastCache(kGpuTiles + "cache(A, kk, double_buffer=True" + more,
                     kEmulated);
  };
  EXPECT_EQ(on_gpu(")").location, MemorySpace::kShared);
  EXPECT_EQ(on_gpu(")").double_buffer_location, MemorySpace::kPrivate);
  EXPECT_EQ(on_gpu(", location=PRIVATE)").double_buffer_location,
            MemorySpace::kPrivate);
  EXPECT_EQ(on_gpu(", strategy=AUTO)").strategy, ir::CacheStrategy::kStriped);
  EXPECT_FALSE(LastCache("cache(A, j, vectorize=AUTO)").vectorize);
  EXPECT_TRUE(LastCache("cache(A, j)\nvectorize(k)").vectorize);
  EXPECT_THAT(LastCache("cache(A, i, double_buffer=True)").notes,
              ElementsAre(HasSubstr("does nothing")));
}

TEST(Arguments, EachChangesTheGeneratedCode) {
  const auto code = [](const std::string& arguments) {
    return codegen::Generate(
               Lower(Matmul(kGpuTiles + "cache(" + arguments + ")"), kEmulated))
        .device;
  };
  for (const char* arguments :
       {"B, kk", "A, k", "A, level=2", "A, max_elements=256"}) {
    EXPECT_TRUE(code(arguments) != code("A, kk")) << arguments;
  }
  for (const std::string more :
       {"trigger_index=k", "trigger_level=2", "layout=LAST_MAJOR",
        "layout=(9, 1)", "element_type=float16", "location=PRIVATE",
        "double_buffer=True", "vectorize=True", "copy=ASYNC"}) {
    EXPECT_TRUE(code("A, kk, " + more) != code("A, kk")) << more;
  }
  EXPECT_TRUE(code("A, k, strategy=BLOCKED") != code("A, k"));
  EXPECT_TRUE(
      code("A, kk, double_buffer=True, double_buffer_location=SHARED") !=
      code("A, kk, double_buffer=True"));
}

TEST(SharedRows, ArePaddedWhereTheyWouldShareBanks) {
  const auto stride = [](const std::string& cache) {
    return LastCache(kGpuTiles + cache, kEmulated).storage.axes[0].stride;
  };
  EXPECT_EQ(stride("cache(A, k)"), 33);
  EXPECT_EQ(stride("cache(A, k, vectorize=True)"), 36);
  EXPECT_EQ(stride("cache(A, kk)"), 8);
}

TEST(Refusal, PointsAtTheArgument) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"$cache(A)", "no index, level or max_elements"},
      {"cache(A, j, level=$2)", "more than one of"},
      {"cache(A, index=$q)", "unknown index"},
      {"cache(A, level=$0)", "level 0 is not positive"},
      {"cache(A, level=$4)", "beyond the nest"},
      {"cache(A, max_elements=$0)", "max_elements is not positive"},
      {"cache(A, max_elements=$31)", "even level 1 has 32"},
      {"cache(A, k, j, trigger_level=$2)", "both trigger_index and"},
      {"cache(A, j, trigger_index=$k)", "inside the cache's level"},
      {"cache(A, j, trigger_level=$1)", "inside the cache's level"},
      {"cache(C, k, trigger_level=$2)", "this kernel writes C"},
      {"X = cache(A, j)\ncache(X, level=$2)", "not inside level 2"},
      {"X = cache(A, j)\ncache(X, k, trigger_level=$3)", "outside level 2"},
      {"X = cache(A, max_elements=64)\ncache(X, max_elements=$64)",
       "not below the 64"},
      {"cache(A, i, layout=$(1,))", "has 2 axes"},
      {"cache(A, i, layout=$(31, 1))", "overlap"},
      {"cache(A, j, element_type=$float8)", "float8"},
      {"cache(A, j, location=$GLOBAL)", "GLOBAL"},
      {"cache(A, j, strategy=$BLOCKED)", "the target is a CPU"},
      {"cache(C, j, double_buffer=$True)", "not an input"},
      {"cache(A, j, double_buffer_location=$SHARED)", "without double_buffer"},
      {"cache(A, j, copy=$ASYNC)", "ASYNC"},
      {"cache(A, j, reads=$i)", "reads="},
      {"cache(A, i, rolling=$True)", "cannot roll"},
      {"cache(A, j)\ncache($A, k)", "no access to A"},
      {"vectorize(j)\ncache(A, $k)", "inside the vectorized loop"}};
  for (const auto& [plan, cause] : cases) ExpectRefusal(Matmul(plan), cause);
}

// A sliding sum, with `i` outside `j`.
std::string Window(const std::string& directives) {
  return "array A(shape=(70000,), role=input)\narray C(shape=(64,))\n"
         "nest slide(i=64, j=8) { C[i] += A[i + j] }\nplan slide {\n" +
         directives + "\n}\n";
}

TEST(Refusal, GivesBothSizesOfACacheTooLarge) {
  const std::string big =
      "array A(shape=(70000,), role=input)\narray C(shape=(70000,))\n"
      "nest copy(i=70000) { C[i] = A[i] }\nplan copy {\ncache($A, i";
  ExpectRefusal(big + ")\n}",
                "280000 bytes, but a block's SHARED memory holds 232448",
                kEmulated);
  ExpectRefusal(big + ", location=PRIVATE)\n}",
                "280000 bytes, but a thread's PRIVATE memory holds 16384",
                kEmulated);
}

TEST(Refusal, KeepsLanesFromWrappingAroundARollingCache) {
  ExpectRefusal(Window("vectorize(j)\ncache($A, j, rolling=True)"),
                "cannot roll along");
}

// How many times the statements store to `name`. They are scalar and serial.
int64_t CountStores(const ir::Block& block, const std::string& name,
                    ir::IndexMap values = {}) {
  const auto at = [&](const ir::Index& index) {
    return Substitute(index, values).constant();
  };
  int64_t count = 0;
  for (const ir::Stmt& statement : block) {
    if (const auto* loop = statement.As<ir::For>()) {
      ir::IndexMap inside = values;
      for (int64_t i = at(loop->range.begin); i < at(loop->range.end);
           i += loop->step) {
        inside[loop->index] = i;
        count += CountStores(loop->body, name, inside);
      }
    } else if (const auto* branch = statement.As<ir::If>()) {
      bool taken = true;
      for (const ir::Less& less : branch->condition)
        taken &= at(less.left) < at(less.right);
      count +=
          CountStores(taken ? branch->body : branch->otherwise, name, values);
    } else if (const auto* store = statement.As<ir::Store>()) {
      count += store->target.name() == name ? 1 : 0;
    }
  }
  return count;
}

int64_t Copies(const std::string& text) {
  return CountStores(Lower(text).functions[0].body, "X");
}

TEST(Copies, ThriftySkipsThem) {
  EXPECT_EQ(Copies(Matmul("X = cache(A, j)")), 32 * 32);
  EXPECT_EQ(Copies(Matmul("X = cache(A, j, thrifty=True)")), 0);
}

TEST(Copies, ATriggerBatchesThem) {
  EXPECT_EQ(Copies(Matmul("X = cache(B, k)")), 32 * 32 * 32);
  EXPECT_EQ(Copies(Matmul("X = cache(B, k, trigger_index=i)")), 32 * 32);
  EXPECT_EQ(LastCache("cache(B, k, trigger_index=i)").copies, 32);
}

TEST(Copies, RollingLoadsEachPlaneOnce) {
  EXPECT_EQ(Copies(Window("X = cache(A, j)")), 64 * 8);
  EXPECT_EQ(Copies(Window("X = cache(A, j, rolling=True)")), 64 + 7);
  EXPECT_EQ(Copies(Window("X = cache(A, j, rolling=True, double_buffer=True)")),
            64 + 7);
}

// `values` after a stay in a cache of `type`, on the way in and the way out.
void ExpectConversion(const std::string& type,
                      const std::vector<double>& values,
                      const std::vector<double>& want) {
  const auto count = static_cast<int64_t>(values.size());
  const std::string n = std::to_string(count);
  const std::string cache = ", i, element_type=" + type + ")\n}\n";
  const std::string text =
      "array A(shape=(" + n + ",))\narray B(shape=(" + n +
      ",))\narray C(shape=(" + n +
      ",))\n"
      "nest load(i=" +
      n + ") { B[i] = A[i] }\nplan load {\ncache(A" + cache +
      "nest keep(i=" + n +
      ") { C[i] = A[i] }\nplan keep {\nvectorize(i)\ncache(C" + cache;
  RunResult got =
      RunOrDie(text, kCpu, {}, {{"A", {.shape = {count}, .values = values}}});
  EXPECT_EQ(got.values["B"], want) << type;
  EXPECT_EQ(got.values["C"], want) << type;
}

TEST(ElementType, FloatsRoundToNearestEven) {
  ExpectConversion("float16", {2049, 2051, -2049.5, 65519, 0x1p-25, 0x3p-25},
                   {2048, 2052, -2050, 65504, 0, 0x1p-23});
  ExpectConversion("bfloat16", {257, 259, -257.5}, {256, 260, -258});
}

TEST(ElementType, IntegersTruncateAndSaturate) {
  ExpectConversion("int8", {1.9, -1.9, 300, -300}, {1, -1, 127, -128});
  ExpectConversion("uint16", {2.5, -3, 1e9}, {2, 0, 65535});
  ExpectConversion("int64", {-7.5, 1e30, -1e30}, {-7, 0x1p63, -0x1p63});
}

}  // namespace
}  // namespace lamina::testing
