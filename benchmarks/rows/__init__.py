"""The work that is measured. benchmarks.harness says what a module here provides."""
