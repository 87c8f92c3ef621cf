"""Embeds a text file in a program."""

load("@rules_cc//cc:defs.bzl", "cc_library")

_COMMAND = """{{
  printf '#pragma once\\n#include <string_view>\\nnamespace {namespace} {{\\n'
  printf 'inline constexpr std::string_view {symbol} = R"lamina_embedded('
  cat $<
  printf ')lamina_embedded";\\n}}\\n'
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
