# Developer scripts, and the rules in embed.bzl and python_test.bzl.
