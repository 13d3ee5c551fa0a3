"""The only place that runs models over reviews: the pipeline, its cache, and the commands' work."""
