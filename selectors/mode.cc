#include "selectors/mode.h"

#include <string>
#include <string_view>

#include "ir/expr.h"

namespace lamina::selectors {

std::string_view Name(Kind kind) {
  switch (kind) {
    case Kind::kStaggered:
      return "stag";
    case Kind::kCentered:
      return "center";
    case Kind::kInterpolation:
      return "interp";
    case Kind::kUntyped:
      break;
  }
  return "";
}

std::string_view Name(Pass::Type type) {
  switch (type) {
    case Pass::Type::kAny:
      return "any";
    case Pass::Type::kAutomatic:
      return "automatic";
    case Pass::Type::kUnsplit:
      return "1pass";
    case Pass::Type::kSelector:
      break;
  }
  return "";
}

std::string ToString(const Pass& pass) {
  std::string text(Name(pass.type));
  for (const Entry& entry : pass.selector.entries) {
    if (!text.empty()) text += '|';
    for (const Atom& atom : entry) {
      text += ir::kAxisNames[atom.axis];
      if (atom.order != 1) text += std::to_string(atom.order);
    }
  }
  if (pass.selector.kind != Kind::kUntyped) {
    text += ':';
    text += Name(pass.selector.kind);
  }
  if (pass.threshold) text += ':' + std::to_string(*pass.threshold);
  return text;
}

std::string ToString(const Mode& mode) {
  std::string text;
  for (const Pass& pass : mode.passes) {
    if (!text.empty()) text += ',';
    text += ToString(pass);
  }
  return text;
}

}  // namespace lamina::selectors
