"""The body of tools/gpu_check, and of the `run` script in the folder that it makes."""
