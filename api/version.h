#ifndef LAMINA_API_VERSION_H_
#define LAMINA_API_VERSION_H_

namespace lamina::api {

// pyproject.toml has it too.
inline constexpr char kVersion[] = "0.1.0";

}  // namespace lamina::api

#endif  // LAMINA_API_VERSION_H_
