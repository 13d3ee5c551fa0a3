"""The only place that runs models over reviews: chunks, progress, resuming and Dask."""
