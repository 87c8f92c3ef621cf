// Opens and reads SEG-Y files from the page cache. Rates count the samples'
// bytes, and leave out the headers'.

#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <vector>

#include "absl/log/check.h"
#include "absl/status/statusor.h"
#include "benchmark/benchmark.h"
#include "io/array.h"
#include "io/segy/reader.h"
#include "tests/io/segy/segy_bytes.h"

namespace lamina::io {
namespace {

constexpr int kIbm = 1, kIeee = 5;
constexpr int64_t kTotalSamples = 64'000'000;  // Beyond a processor's caches.
constexpr int64_t kCrosslines = 200;

enum class Kind { kInlineSorted, kCrosslineSorted, kGather };

void WriteFile(const std::string& path, int format, Kind kind, int samples) {
  std::mt19937 random(1);
  std::vector<uint64_t> words(samples);
  // These bits are ordinary numbers of either sign in both formats.
  for (uint64_t& word : words) word = (random() & 0x83FFFFFF) | 0x40000000;
  SegyBytes one(format, samples);
  std::ofstream file(path, std::ios::binary);
  file << one.bytes();
  one.Words(words, 4);
  const int64_t traces = kTotalSamples / samples,
                inlines = traces / kCrosslines;
  for (int64_t i = 0; i < traces; ++i) {
    if (kind == Kind::kCrosslineSorted) {
      one.At(i % inlines, i / inlines);
    } else {
      one.At(i / kCrosslines, i % kCrosslines);
    }
    file.write(&one.bytes()[3600], one.bytes().size() - 3600);
  }
  CHECK(file.flush());
}

void Read(benchmark::State& state, int format, Kind kind, int samples) {
  const std::string path = std::filesystem::temp_directory_path() /
                           ("lamina-" + std::to_string(getpid()) + ".sgy");
  WriteFile(path, format, kind, samples);
  std::vector<float> values(kTotalSamples);
  while (state.KeepRunning()) {
    SegyReader reader = SegyReader::Open(path).value();
    // A gather in memory has time as its slow axis.
    std::vector<int64_t> strides = {1, reader.shape()[0]};
    if (kind != Kind::kGather) {
      CHECK_OK(reader.ArrangeAsCube());
      strides = DenseStrides(reader.shape());
    }
    CHECK_OK(
        reader.ReadInto(Box::Whole(reader.shape()), values.data(), strides));
  }
  state.counters["MB"] =
      benchmark::Counter(kTotalSamples * sizeof(float) / 1e6,
                         benchmark::Counter::kIsIterationInvariantRate);
  std::filesystem::remove(path);
}

void Configure(benchmark::Benchmark* run) {
  run->Iterations(5)->UseRealTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(Read, ibm, kIbm, Kind::kInlineSorted, 1000)->Apply(Configure);
BENCHMARK_CAPTURE(Read, ieee, kIeee, Kind::kInlineSorted, 1000)
    ->Apply(Configure);
BENCHMARK_CAPTURE(Read, ibm_by_crossline, kIbm, Kind::kCrosslineSorted, 1000)
    ->Apply(Configure);
BENCHMARK_CAPTURE(Read, ibm_short_traces, kIbm, Kind::kInlineSorted, 100)
    ->Apply(Configure);
BENCHMARK_CAPTURE(Read, ibm_gather, kIbm, Kind::kGather, 4000)
    ->Apply(Configure);

}  // namespace
}  // namespace lamina::io

BENCHMARK_MAIN();
