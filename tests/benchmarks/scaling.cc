#include <cstdint>
#include <string>

#include "absl/strings/substitute.h"
#include "api/compile.h"
#include "api/program.h"
#include "benchmark/benchmark.h"
#include "codegen/codegen.h"
#include "passes/extract/extract_program.h"
#include "tests/benchmarks/benchmarks.h"

namespace lamina::benchmarks {
namespace {

constexpr char kHeading[] =
    "grid(shape=(256, 256, 256), space_order=8)\n"
    "time(dt=0.01, steps=1)\n"
    "field u(time_order=1)\n";

// One sum of `count` derivatives, nested in pairs.
std::string Derivatives(int64_t count) {
  std::string text = kHeading;
  std::string sum = "u";
  for (int64_t i = 0; i < count / 2; ++i) {
    absl::SubstituteAndAppend(&text, "field a$0, v$0\n", i);
    absl::SubstituteAndAppend(&sum, " + (a$0*v$0.d$1).d$2", i, "xyz"[i % 3],
                              "xyz"[i / 3 % 3]);
  }
  return text + "u.forward = " + sum + "\n";
}

// Each `let` uses the one before it three times.
std::string Lets(int64_t count) {
  std::string text = std::string(kHeading) + "let e0 = u.laplace\n";
  for (int64_t i = 1; i <= count; ++i) {
    absl::SubstituteAndAppend(&text, "let e$0 = e$1*(1 - e$1) + u*e$1\n", i,
                              i - 1);
  }
  return text + absl::Substitute("u.forward = e$0\n", count);
}

// An explicit Runge-Kutta scheme, each stage of which uses the one before.
std::string RungeKutta(int64_t stages) {
  std::string text = std::string(kHeading) + "field k0\nk0 = u.laplace\n";
  std::string sum = "k0";
  for (int64_t i = 1; i < stages; ++i) {
    absl::SubstituteAndAppend(
        &text, "field k$0\nk$0 = (u + dt*k$1/2).laplace\n", i, i - 1);
    absl::SubstituteAndAppend(&sum, " + k$0", i);
  }
  return text + absl::Substitute("u.forward = u + dt*($0)/$1\n", sum, stages);
}

void Extract(benchmark::State& state, const std::string& text) {
  const auto program = OrDie(api::Program::Parse(text));
  for (auto _ : state) {
    benchmark::DoNotOptimize(
        OrDie(passes::ExtractProgram(program.placed(), program.target(), {})));
  }
}

// From the text to generated source.
void Compile(benchmark::State& state, const std::string& text) {
  for (auto _ : state) {
    const auto program = OrDie(api::Program::Parse(text));
    benchmark::DoNotOptimize(
        codegen::Generate(OrDie(api::Compile(program)).module));
  }
}

// Google Benchmark fits a curve to the sizes, and names it in the BigO row.
void Register(const std::string& name, std::string (*write)(int64_t),
              void (*measure)(benchmark::State&, const std::string&),
              int64_t smallest, int64_t largest) {
  benchmark::RegisterBenchmark(name,
                               [=](benchmark::State& state) {
                                 measure(state, write(state.range(0)));
                                 state.SetComplexityN(state.range(0));
                               })
      ->RangeMultiplier(2)
      ->Range(smallest, largest)
      ->Complexity()
      ->MinTime(0.1)
      ->Unit(benchmark::kMillisecond);
}

}  // namespace

void RegisterScaling() {
  Register("scaling/extract_derivatives", Derivatives, Extract, 16, 512);
  Register("scaling/compile_lets", Lets, Compile, 25, 200);
  Register("scaling/compile_runge_kutta", RungeKutta, Compile, 2, 20);
}

}  // namespace lamina::benchmarks
