#include "tests/driver/command.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "io/array.h"
#include "io/npy.h"

namespace lamina::driver {
namespace {

namespace fs = std::filesystem;

std::string Contents(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

void Redirect(int stream, const std::string& path) {
  dup2(open(path.c_str(), O_WRONLY | O_CREAT | O_NOCTTY, 0600), stream);
}

}  // namespace

void CommandTest::SetUp() {
  ASSERT_NE(mkdtemp(root_.data()), nullptr);
  fs::create_directory(Path(""));
  variables_ = {{"LAMINA_CACHE_DIR", root_ + "/cache"},
                {"CUDA_VISIBLE_DEVICES", ""},
                {"BUILD_WORKING_DIRECTORY", ""}};
  Save("wave.stencil", kWave);
}

void CommandTest::TearDown() { fs::remove_all(root_); }

Process CommandTest::Start(const Words& arguments,
                           const std::string& terminal) {
  // Tests start among their runfiles, or in the workspace if run by hand.
  Words words = {fs::absolute(fs::exists("driver/lamina")
                                  ? "driver/lamina"
                                  : "bazel-bin/driver/lamina")};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  const std::string log = root_ + "/" + std::to_string(started_++);
  const pid_t id = fork();
  if (id != 0) return {.id = id, .log = log};
  for (const auto& [name, value] : variables_) {
    setenv(name.c_str(), value.c_str(), 1);
  }
  std::signal(SIGINT, SIG_DFL);
  Redirect(STDOUT_FILENO, log + ".out");
  Redirect(STDERR_FILENO, terminal.empty() ? log + ".err" : terminal);
  if (chdir(Path("").c_str()) == 0) execv(argv[0], argv.data());
  _exit(127);
}

Outcome CommandTest::Wait(const Process& process) {
  int status = 0;
  EXPECT_EQ(waitpid(process.id, &status, 0), process.id);
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
          .out = Contents(process.log + ".out"),
          .err = Contents(process.log + ".err")};
}

Outcome CommandTest::Interpret(Words flags) {
  flags.insert(flags.begin(), {"run", "wave.stencil", "--target", "reference"});
  return Lamina(flags);
}

std::string CommandTest::Path(const std::string& name) const {
  return root_ + "/folder/" + name;
}

void CommandTest::Save(const std::string& name, std::string_view bytes) const {
  std::ofstream(Path(name), std::ios::binary) << bytes;
}

void CommandTest::SaveArray(const std::string& name,
                            const io::Array& array) const {
  ASSERT_TRUE(io::WriteNpy(Path(name), array).ok());
}

void CommandTest::SaveNpy(const std::string& name, std::string dictionary,
                          std::string_view data) const {
  dictionary.resize(117, ' ');
  Save(name, std::string("\x93NUMPY\x01\x00\x76\x00", 10) + dictionary + "\n" +
                 std::string(data));
}

std::string CommandTest::Load(const std::string& name) const {
  return Contents(Path(name));
}

io::Array CommandTest::LoadArray(const std::string& name) const {
  const auto array = io::ReadNpy(Path(name));
  EXPECT_TRUE(array.ok()) << array.status();
  return array.value_or(io::Array{});
}

std::map<std::string, std::string> CommandTest::Files() const {
  std::map<std::string, std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(Path(""))) {
    files[entry.path().lexically_relative(Path(""))] =
        entry.is_regular_file() ? Contents(entry.path()) : "";
  }
  return files;
}

}  // namespace lamina::driver
