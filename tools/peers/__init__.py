"""Side-by-side comparisons. Each `*_worker` module runs in its peer's own virtual environment."""
