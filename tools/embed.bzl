"""Embeds text files in a program."""

load("@rules_cc//cc:defs.bzl", "cc_library")

_COMMAND = """{{
  printf '#pragma once\\n#include <string_view>\\nnamespace {namespace} {{\\n'
  printf 'inline constexpr std::string_view {symbol} = R"lamina_embedded('
  cat $<
  printf ')lamina_embedded";\\n}}\\n'
}} >$@"""

_TABLE_COMMAND = """{{
  printf '#pragma once\\n#include <string_view>\\n#include <utility>\\nnamespace {namespace} {{\\n'
  printf 'inline constexpr std::pair<std::string_view, std::string_view> {symbol}[] = {{\\n'
  for file in $(SRCS); do
    printf '{{"%s", R"lamina_embedded(' "$${{file##*/}}"
    cat "$$file"
    printf ')lamina_embedded"}},\\n'
  done
  printf '}};\\n}}\\n'
}} >$@"""

def cc_embedded_text(name, src, symbol, namespace, **kwargs):
    """A library whose header, `<package>/<name>.h`, holds the text of a file.

    Args:
      name: The library's name, and the stem of its header.
      src: The text file.
      symbol: The name of the `inline constexpr std::string_view`.
      namespace: The constant's namespace, such as `lamina::codegen`.
      **kwargs: Passed to `cc_library`, such as `visibility`.
    """
    native.genrule(
        name = name + "_header",
        srcs = [src],
        outs = [name + ".h"],
        cmd = _COMMAND.format(namespace = namespace, symbol = symbol),
    )
    cc_library(name = name, hdrs = [name + ".h"], **kwargs)

def cc_embedded_texts(name, srcs, symbol, namespace, **kwargs):
    """The same for many files, as an array of pairs of a base name and a text.

    Args:
      name: The library's name, and the stem of its header.
      srcs: The text files.
      symbol: The name of the array.
      namespace: The array's namespace.
      **kwargs: Passed to `cc_library`.
    """
    native.genrule(
        name = name + "_header",
        srcs = srcs,
        outs = [name + ".h"],
        cmd = _TABLE_COMMAND.format(namespace = namespace, symbol = symbol),
    )
    cc_library(name = name, hdrs = [name + ".h"], **kwargs)
