"""Which reviews to label, and their way out to spreadsheets and tools, and back."""
