"""Bias or variance: the evidence, the reference that it is weighed against, the verdict."""
