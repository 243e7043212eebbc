"""Evaluation, experiments and the benchmark."""
