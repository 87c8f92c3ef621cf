#ifndef LAMINA_TESTS_INTERPRETER_RUN_H_
#define LAMINA_TESTS_INTERPRETER_RUN_H_

#include <memory>
#include <string>
#include <vector>

#include "ir/bindings.h"
#include "ir/program.h"
#include "runtime/simulation.h"

namespace lamina::runtime {

using Values = std::vector<double>;

// Those of the fields, the point sets and the arrays.
std::vector<std::string> Names(const ir::Program& program);

// An interpreter with every default filled in.
std::unique_ptr<Simulation> Start(const ir::Program& program,
                                  const ir::Bindings& bindings);

// In C order.
Values Get(Simulation& simulation, const std::string& name, int level = 0);
void Set(Simulation& simulation, const std::string& name, int level,
         const Values& values);

// What `name` holds once the program has run with its defaults.
Values Result(const std::string& text, const std::string& name, int level = 0);

}  // namespace lamina::runtime

#endif  // LAMINA_TESTS_INTERPRETER_RUN_H_
