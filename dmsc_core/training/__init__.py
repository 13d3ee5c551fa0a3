"""Fitting, calibrating and scoring models."""
