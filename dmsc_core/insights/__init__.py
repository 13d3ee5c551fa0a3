"""The analyst's answers: scorecard, priorities, trends, segments, quotes and the report."""
