# Developer scripts, and the macro in embed.bzl.
