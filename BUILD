# Lamina's targets live in the folders below; `//driver` is the command.

exports_files(["environment.yml"])
