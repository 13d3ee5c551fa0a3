"""Datasets, results, labels, model versions and jobs, kept on disk. See docs/formats.md."""
