"""The Data page: uploads, later exports and the dataset's own controls."""
