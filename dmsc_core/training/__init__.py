"""The one training loop, calibration and scores. It knows no network by name."""
