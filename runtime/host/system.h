// The environment, files and child processes.
#ifndef LAMINA_RUNTIME_HOST_SYSTEM_H_
#define LAMINA_RUNTIME_HOST_SYSTEM_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace lamina::runtime {

// Empty if it is not set.
std::string EnvironmentVariable(const char* name);

std::optional<std::string> ReadFile(const std::string& path);
absl::Status WriteFile(const std::string& path, std::string_view contents);

// Changes when the file, or what it links to, is replaced. Empty if there is no
// such file.
std::string FileIdentity(const std::string& path);

// Every executable that a command's name could mean, in the order of PATH.
std::vector<std::string> FindExecutables(std::string_view name);

// Runs `arguments`, whose first is a path, with its output and temporary files
// in `folder`. A failure's message holds the start of the output.
absl::Status RunProcess(const std::vector<std::string>& arguments,
                        const std::string& folder);

}  // namespace lamina::runtime

#endif  // LAMINA_RUNTIME_HOST_SYSTEM_H_
