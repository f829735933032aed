"""The engine's speed beside scikit-learn and pandas: ``python -m benchmarks.engine``."""
