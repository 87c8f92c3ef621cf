#ifndef LAMINA_TESTS_IO_SCRATCH_FOLDER_H_
#define LAMINA_TESTS_IO_SCRATCH_FOLDER_H_

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_matchers.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace lamina::io {

// Matches the status of a fault in the user's input.
inline auto IsRefusal(const std::string& cause) {
  return absl_testing::StatusIs(absl::StatusCode::kInvalidArgument,
                                testing::HasSubstr(cause));
}

// Gives each test an empty folder.
class ScratchFolderTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string Path(const std::string& name) const {
    return folder_ + "/" + name;
  }

  // Returns the file's path.
  std::string Save(const std::string& name, std::string_view bytes) const {
    std::ofstream(Path(name), std::ios::binary) << bytes;
    return Path(name);
  }

  std::string Load(const std::string& name) const {
    std::ifstream file(Path(name), std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  std::vector<std::string> Listing() const {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
      names.push_back(entry.path().filename());
    }
    std::ranges::sort(names);
    return names;
  }

 private:
  std::string folder_ = testing::TempDir() + "io_XXXXXX";
};

}  // namespace lamina::io

#endif  // LAMINA_TESTS_IO_SCRATCH_FOLDER_H_
