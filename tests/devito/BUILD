load("//tools:python_test.bzl", "python_test")

[
    python_test(
        name = name,
        size = "medium",
        srcs = srcs + [
            "conftest.py",
            "support.py",
        ],
        data = ["//python:lamina"],
        # Other tests share the cores, and threads that wait for one another would crawl.
        env = {
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
        },
        imports = ["../../python"],
    )
    for name, srcs in {
        "bridge_test": [
            "derivatives_test.py",
            "dimensions_test.py",
            "operator_test.py",
            "pickle_test.py",
            "random_test.py",
            "snapshots_test.py",
            "space_test.py",
            "sparse_test.py",
            "subdomains_test.py",
            "time_test.py",
        ],
        "seismic_test": ["seismic_test.py"],
    }.items()
]
