#include "runtime/host/system.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace lamina::runtime {
namespace {

constexpr int kShownOutputBytes = 4000;

bool IsExecutable(const std::string& path) {
  struct stat status = {};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         access(path.c_str(), X_OK) == 0;
}

std::vector<char*> NullTerminated(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) {
    pointers.push_back(const_cast<char*>(word.c_str()));
  }
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

std::string EnvironmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::optional<std::string> ReadFile(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream contents;
  contents << file.rdbuf();
  return std::move(contents).str();
}

absl::Status WriteFile(const std::string& path, std::string_view contents) {
  std::ofstream file(path, std::ios::binary);
  file << contents;
  file.close();
  return file ? absl::OkStatus() : absl::ErrnoToStatus(errno, path);
}

std::string FileIdentity(const std::string& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) return "";
  return absl::StrCat(path, " ", status.st_size, " ", status.st_mtim.tv_sec,
                      ".", status.st_mtim.tv_nsec);
}

std::vector<std::string> FindExecutables(std::string_view name) {
  std::vector<std::string> paths;
  if (name.find('/') != std::string_view::npos) {
    paths.emplace_back(name);
  } else {
    const std::string search = EnvironmentVariable("PATH");
    for (std::string_view folder :
         absl::StrSplit(search, ':', absl::SkipEmpty())) {
      paths.push_back(absl::StrCat(folder, "/", name));
    }
  }
  std::erase_if(paths, [](const auto& path) { return !IsExecutable(path); });
  return paths;
}

absl::Status RunProcess(const std::vector<std::string>& arguments,
                        const std::string& folder) {
  std::vector<std::string> environment = {"TMPDIR=" + folder};
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with("TMPDIR=")) {
      environment.emplace_back(*entry);
    }
  }
  // A file, unlike a pipe, cannot be held open by a compiler's daemon.
  const std::string output = folder + "/output.txt";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null",
                                   O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0].c_str(), &actions, nullptr,
                                NullTerminated(arguments).data(),
                                NullTerminated(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return absl::ErrnoToStatus(error, arguments[0]);

  // In a process that ignores SIGCHLD this waits, but learns no status: callers
  // must still look for what the child should have written.
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status == 0) return absl::OkStatus();
  std::string message = absl::StrCat(
      arguments[0],
      WIFEXITED(status) ? " ended with status " : " was killed by signal ",
      WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status), "\n",
      ReadFile(output).value_or("").substr(0, kShownOutputBytes));
  absl::StripTrailingAsciiWhitespace(&message);
  return absl::UnknownError(message);
}

}  // namespace lamina::runtime
