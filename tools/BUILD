# Developer scripts, and the rules in the .bzl files.
