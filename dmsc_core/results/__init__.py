"""What a rating model's pass leaves behind, the labels over it, and both as tables and files."""
