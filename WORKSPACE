workspace(name = "lamina")

load("//third_party:repositories.bzl", "lamina_repositories")

lamina_repositories()
